PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CLIPS ?= 4

.PHONY: demo test lint benchmark smolvlm

demo: $(VENV)/installed
	CAMERAMOTION_DATA=demo $(BIN)/lmms-eval --model cameramotion_geometry --tasks cameramotion_vqa,cameramotion_cls

test: $(VENV)/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(VENV)/installed
	$(BIN)/pip install --quiet shotdrift==0.2.2
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/geometry.py
	$(BIN)/python benchmarks/replies.py

smolvlm: $(VENV)/installed
	$(BIN)/pip install --quiet num2words "transformers[serving]"
	$(BIN)/python benchmarks/smolvlm.py --clips $(CLIPS)

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --editable ".[test]"
	touch $@
