FROM python:3.11-slim
RUN useradd --create-home --uid 1000 user
USER user
WORKDIR /home/user/app
COPY --chown=user . .
RUN pip install --user --no-cache-dir "$(ls hf_ksent-*.whl)[demo]"
EXPOSE 7860
CMD ["python", "app.py"]
