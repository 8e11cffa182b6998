# Builds a binary, a wheel and an npm package for each platform, tries them, and attaches them to a draft release.
# It has not yet been run.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Platforms have Node's names, which the npm packages need.
        include:
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-latest, platform: darwin-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: windows-latest, platform: win32-x64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable

      - name: Build the binary
        if: runner.os != 'Linux'
        run: cargo build --release --locked

      # On Linux both are built in a container with glibc 2.28, so that they suit older distributions too.
      - name: Build the wheel, and on Linux the binary
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheel
          manylinux: "2_28"
          before-script-linux: cargo build --release --locked

      - name: Hold the binary to glibc 2.28
        if: runner.os == 'Linux'
        run: |
          newest=$(objdump --dynamic-syms target/release/optotype | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
          echo "It needs glibc $newest."
          dpkg --compare-versions "$newest" le 2.28

      - name: Gather the wheel and the binary
        run: |
          mkdir dist optotype
          cp wheel/*.whl dist/
          cp LICENSE targets/fonts/*-LICENSE.txt optotype/
          cp "target/release/optotype${{ runner.os == 'Windows' && '.exe' || '' }}" optotype/
          tar -czf "dist/optotype-${{ matrix.platform }}.tar.gz" optotype

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  npm:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Pack the npm packages
        run: |
          builds=()
          for folder in built/*; do
            tar -xzf "$folder"/*.tar.gz -C "$folder"
            binaries=("$folder"/optotype/optotype*)
            builds+=("${folder#built/}=${binaries[0]}")
          done
          node npm/pack.mjs dist "${builds[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist

  # With no checkout, as on a user's machine.
  try:
    needs: npm
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true

      # The other runners come with Chrome, which is not made for this one.
      - name: Install Chromium
        if: runner.os == 'Linux' && runner.arch == 'ARM64'
        run: |
          npx --yes playwright@1.66.1 install --with-deps chromium
          browsers=(~/.cache/ms-playwright/chromium-*/chrome-linux*/chrome)
          echo "OPTOTYPE_CHROMIUM=${browsers[0]}" >> "$GITHUB_ENV"
          echo "OPTOTYPE_NO_SANDBOX=1" >> "$GITHUB_ENV"

      # Each package downloads the model into a cache of its own.
      - name: Use the npm package
        env:
          HF_HOME: ${{ runner.temp }}/models-npm
          npm_config_offline: "true"
        run: |
          platform=$(node -p "process.platform + '-' + process.arch")
          npm install --prefix . ./dist/optotype-[0-9]*.tgz ./dist/optotype-"$platform"-*.tgz
          npx optotype calibrate --model smolvlm-256m --charts 1 --max-edge 512
          npx optotype check --capture chromium --screen 1280x800@1

      - name: Use the wheel
        env:
          HF_HOME: ${{ runner.temp }}/models-wheel
        run: |
          pip install --no-index --find-links dist --only-binary :all: optotype
          optotype calibrate --model smolvlm-256m --charts 1 --max-edge 512
          optotype check --capture chromium --screen 1280x800@1
          python -c "import optotype as o; assert not o.inspect(o.shrink(o.render().bytes, 1024).bytes).faults"

  publish:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
