#!/usr/bin/env bash
# Has the Windows build drive a browser, and download and run a model. Give the program's path.
set -euo pipefail
optotype=$1
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$folder"' EXIT
cd "$folder"

# It finds "Edge", which is this machine's Chromium.
OPTOTYPE_NO_SANDBOX=1 wine "$optotype" check --capture chromium --screen wxga

# Wine refuses a certificate whose revocation it cannot check, so the weights come from a mirror on loopback.
pinned=HuggingFaceTB/SmolVLM-256M-Instruct/resolve/d039ab0d4b9311b617e8ffec1d06c8464364aeb3
curl --silent --show-error --fail --location --create-dirs --output "mirror/$pinned/#1" \
  "${HF_ENDPOINT:-https://huggingface.co}/$pinned/{config.json,tokenizer.json,model.safetensors}"
python3 -u -m http.server --bind 127.0.0.1 --directory mirror 0 >greeting &
until port=$(grep -oP 'port \K\d+' greeting); do sleep 0.1; done
HF_ENDPOINT=http://127.0.0.1:$port HF_HOME=hub \
  wine "$optotype" calibrate --model smolvlm-256m --charts 1 --max-edge 1024 --measure reading
