#!/usr/bin/env bash
# fetch.sh OWNER/NAME [FOLDER] downloads the files that Gradus reads of a Hugging Face model, into
# models/NAME unless FOLDER says otherwise. A file that is there already is kept.
set -euo pipefail

if [[ $# -lt 1 || $# -gt 2 || ! $1 =~ ^[A-Za-z0-9][A-Za-z0-9._-]*/[A-Za-z0-9][A-Za-z0-9._-]*$ ]]; then
  echo "usage: ./run fetch OWNER/NAME [FOLDER], as in ./run fetch openai-community/gpt2" >&2
  exit 2
fi
model=$1
folder=${2:-models/${model#*/}}

# A file gets its name only once it is whole.
for file in config.json generation_config.json tokenizer.json model.safetensors; do
  [[ ! -e $folder/$file ]] || continue
  echo "$folder/$file" >&2
  status=$(curl --location --progress-bar --create-dirs --write-out '%{http_code}' \
    --output "$folder/$file.partial" "https://huggingface.co/$model/resolve/main/$file")
  if [[ $status == 200 ]]; then
    mv -- "$folder/$file.partial" "$folder/$file"
    continue
  fi
  rm -f -- "$folder/$file.partial"
  if [[ $status == 404 && $file == generation_config.json ]]; then
    echo "This model has none, and needs none." >&2
  else
    echo "Cannot download $file of $model: the server answered $status." >&2
    exit 1
  fi
done
echo "The model is in $folder"
