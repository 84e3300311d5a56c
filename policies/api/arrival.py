"""When a request reached this machine. In a crowd that is well before a thread takes it up."""

import socket
import struct
import sys
from datetime import datetime, timedelta

from django.utils import timezone
from rest_framework.request import Request

# `tcpi_last_data_recv` in Linux's `struct tcp_info`, in milliseconds ago.
_LAST_DATA = struct.Struct("52xI")


def arrival_of(request: Request) -> datetime:
    now, connection = timezone.now(), request.META.get("gunicorn.socket")
    if sys.platform != "linux" or connection is None or connection.family == socket.AF_UNIX:
        return now
    info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA.size)
    return now - timedelta(milliseconds=_LAST_DATA.unpack(info)[0])
