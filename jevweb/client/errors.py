class ClientError(Exception):
    """A failure whose message a person can act on."""
