from django.core.cache import caches
from rest_framework.throttling import UserRateThrottle


class RequestRate(UserRateThrottle):
    """Counted by each web process in its own memory, so that it costs no write and needs no server to be up."""

    cache = caches["own"]
