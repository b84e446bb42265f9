# A tag such as v0.1.0 gives a release with a binary and a wheel for each system, and the Blender extension.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      # On Linux this builds against an old glibc, so that the binary runs on any current system.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --out wheels
          manylinux: auto
      - name: Rebuild the example to the same bytes
        if: matrix.target != 'x86_64-apple-darwin'
        run: target/"$TARGET"/release/pipeline check --rebuild
      - name: Pack the binary
        run: |
          mkdir dist pack
          cp wheels/*.whl dist
          cp README.md LICENSE-* pack
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/"$TARGET"/release/pipeline.exe pack
            7z a "dist/pipeline-$TARGET.zip" ./pack/*
          else
            cp target/"$TARGET"/release/pipeline pack
            tar -czf "dist/pipeline-$TARGET.tar.gz" -C pack .
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  blender:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: python3 integrations/blender/pack.py dist
      - uses: actions/upload-artifact@v7
        with:
          name: blender
          path: dist

  publish:
    needs: [build, blender]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
