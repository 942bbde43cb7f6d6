# ksent serve on hf_ksent-lite. See docs/production.md.
FROM python:3.11-slim
RUN --mount=type=bind,target=/source pip install --no-cache-dir "/source/lite[serve]"
USER 65534
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
ENTRYPOINT ["ksent", "serve", "--host", "0.0.0.0"]
