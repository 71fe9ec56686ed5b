FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY triage triage
COPY workers workers
COPY templates templates
RUN pip install --no-cache-dir --no-deps .

# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --create-home --uid 10001 triage && install -d -o triage -g triage -m 700 /data /secrets
USER triage
WORKDIR /data
ENV TRIAGE_DATA_DIR=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["doc-triage", "up", "--host", "0.0.0.0"]
