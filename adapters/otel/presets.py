"""Where to send spans for a service that takes OTLP."""

import base64
import os

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace.export import SpanExporter

from eventstore.errors import UsageError


def langfuse(
    public_key: str | None = None, secret_key: str | None = None, base_url: str | None = None
) -> SpanExporter:
    """Where to send spans for Langfuse. The defaults are those of its own SDK."""
    public_key = public_key or os.environ.get("LANGFUSE_PUBLIC_KEY")
    secret_key = secret_key or os.environ.get("LANGFUSE_SECRET_KEY")
    if not (public_key and secret_key):
        raise UsageError("Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, or pass both keys.")
    base_url = (
        base_url
        or os.environ.get("LANGFUSE_BASE_URL")
        or os.environ.get("LANGFUSE_HOST")
        or "https://cloud.langfuse.com"
    )
    login = base64.b64encode(f"{public_key.strip()}:{secret_key.strip()}".encode()).decode()
    return OTLPSpanExporter(
        endpoint=f"{base_url.strip().rstrip('/')}/api/public/otel/v1/traces",
        headers={"Authorization": f"Basic {login}", "x-langfuse-ingestion-version": "4"},
    )
