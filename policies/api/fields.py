"""Serializer fields for how the models store things."""

from typing import Any, get_args

from rest_framework import serializers


class Word(serializers.ChoiceField):
    """One word of a vocabulary. The database's blank is the API's null."""

    def __init__(self, vocabulary: Any, *, optional: bool = False, **options: Any) -> None:
        super().__init__(get_args(vocabulary), allow_null=optional, **options)

    def to_representation(self, value: Any) -> Any:
        return value or None


class OptionalText(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(allow_null=True)

    def to_representation(self, value: str) -> Any:
        return value or None
