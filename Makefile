# Each target forwards to the phonoflu command, which decides what needs doing. `make help` lists them.

PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PHONOFLU ?= $(BIN)/phonoflu
# With a PHONOFLU of your own, no environment is made here.
SETUP := $(if $(filter file,$(origin PHONOFLU)),.venv/installed)
STAGES := noises turns phrases nuclei syllables filled_pauses segments pseudo_syllables
FIGURES := fbds agreement pauses levels voices noises nuclei fillers doubts regressions severity scorer wu_hu mistakes recognition alignment verbatim repairs clauses processors

# These reach the shell through the environment, so that spaces, quotes and $ in them stay text.
override INPUT := $(value INPUT)
override OUT := $(or $(value OUT),results)
override CONFIG := $(value CONFIG)
override BY := $(value BY)
override TIER := $(or $(value TIER),filled_pauses$(if $(value REFERENCE),, (auto)))
override REFERENCE := $(or $(value REFERENCE),filled_pauses)
export INPUT OUT CONFIG BY PRESET REFERENCE TIER

ANALYZE = "$(PHONOFLU)" analyze $(if $(INPUT),"$$INPUT") \
	-o "$$OUT" $(if $(PRESET),--preset "$$PRESET") $(if $(CONFIG),--config "$$CONFIG") $(if $(BY),--by "$$BY") $(ARGS)

.PHONY: help demo $(STAGES) words repairs clauses measures agreement report test test-wine lint bench reproduce models clean
.NOTPARALLEL:

help: ## Show this list
	@echo 'make TARGET INPUT="my recordings" OUT=results [PRESET=NAME] [CONFIG=FILE] [BY=COLUMN,...] [ARGS="more options"]'
	@echo
	@echo '  $(STAGES)'
	@echo '                     Make that tier, and those that it needs'
	@awk -F ':.*## ' '/^[a-z%-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' Makefile

demo: $(SETUP) ## Analyse a bundled synthetic recording
	@"$(PHONOFLU)" demo

$(STAGES): $(SETUP)
	@$(ANALYZE) --stage $@

words: $(SETUP) ## Add the words, from transcripts or by recognition
	@$(ANALYZE) --words

repairs: $(SETUP) ## Mark repetitions and corrections, with the words that they need
	@$(ANALYZE) --words --stage $@

clauses: $(SETUP) ## Mark the clauses, with the words and repairs that they need
	@$(ANALYZE) --words --stage $@

measures: $(SETUP) ## Make every tier, and measures.csv
	@$(ANALYZE)

agreement: $(SETUP) $(if $(INPUT),measures) ## Score TIER against REFERENCE; by default, automatic against checked filled pauses
	@"$(PHONOFLU)" agree "$$OUT" --reference "$$REFERENCE" --tier "$$TIER"

report: $(SETUP) $(if $(INPUT),measures) ## Bring report.html up to date
	@"$(PHONOFLU)" report "$$OUT"

test: .venv/installed-dev ## Run the tests
	$(BIN)/pytest -n auto $(ARGS)

test-wine: ## Run the demo and the core tests as built for Windows, under Wine; see tests/wine/run.sh
	tests/wine/run.sh $(ARGS)

lint: .venv/installed-dev ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed ## Time the analysis beside the 2021 scripts, each command, and large studies
	$(BIN)/python -m benchmarks.speed $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.commands)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.large_folders)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.checking)

reproduce: $(FIGURES:%=reproduce-%) ## Rebuild the docs' accuracy figures (needs PHONOFLU_CORPORA); reproduce-NAME for one

reproduce-recognition: .venv/installed-compare
reproduce-%: .venv/installed-train
	$(BIN)/python -m benchmarks.$*

models: model-nuclei model-speakers model-noises model-fillers model-phones model-repairs model-clauses model-scorer ## Retrain the shipped models (needs PHONOFLU_CORPORA); model-NAME for one

# Only the teacher's weights are read, and its own dependencies would need a compiler.
model-speakers: .venv/installed-retrain
	$(BIN)/python -m pip install --quiet --no-deps resemblyzer==0.1.4
	$(BIN)/python -m recipes.speakers

model-%: .venv/installed-retrain
	$(BIN)/python -m recipes.$*

clean: ## Remove build files and tool caches. Results and corrections are never touched
	rm -rf build dist .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache

.venv/installed: pyproject.toml
	test -d $(BIN) || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q phonoflu
	touch $@

.PRECIOUS: .venv/installed-%
.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
