from policies.models import Judge, Webhook
from policies.models.secrets import decrypt, encrypt
from policies.models.transactions import writing


def reencrypt() -> int:
    """Everything, under the current key, or nothing. Returns the number of secrets."""
    count = 0
    with writing():
        for model in (Judge, Webhook):
            names = [
                field.name for field in model._meta.fields if field.name.startswith("encrypted_")
            ]
            for row in model.objects.select_for_update():
                for name in names:
                    setattr(row, name, encrypt(decrypt(getattr(row, name))))
                    count += bool(getattr(row, name))
                row.save(update_fields=names)
    return count
