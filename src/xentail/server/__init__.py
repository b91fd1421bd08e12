"""The HTTP API and the web page, which serve one `Judge`."""
