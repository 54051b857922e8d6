import random

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from phonoflu.networks.model_file import SHIPPED, ModelFile, load_model, model_digest, save_model
from phonoflu.support.errors import UsageError
from phonoflu.support.files import file_digest

MODEL = ModelFile("test", {"note": '"sha256_sum":"é'}, {"weights": np.arange(200, dtype=np.float32)})


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.model")), ids=lambda path: path.stem)
def test_shipped_models_are_sealed(path, tmp_path):
    with safe_open(path, framework="numpy") as file:
        assert file.metadata().get("sha256_sum") == model_digest(path), "Save it again with save_model."
    content = path.read_bytes()
    half = len(content) // 2
    (tmp_path / path.name).write_bytes(content[:half].ljust(len(content), b"\0"))
    with pytest.raises(UsageError, match="damaged"):
        load_model(tmp_path / path.name)


def test_a_changed_byte_never_changes_what_is_loaded(tmp_path):
    path, chance = tmp_path / "m.model", random.Random(0)
    save_model(MODEL, path)
    content, refused = path.read_bytes(), 0
    for at in range(len(content)):
        path.write_bytes(content[:at] + bytes([content[at] ^ chance.randrange(1, 256)]) + content[at + 1 :])
        try:
            model = load_model(path)
        except UsageError:
            refused += 1
        else:
            assert (model.kind, model.about) == (MODEL.kind, MODEL.about)
            assert np.array_equal(model.arrays["weights"], MODEL.arrays["weights"])
    assert refused >= len(content) - len("sha256_sum")


def test_a_file_without_a_seal_opens_and_is_the_same_model(tmp_path):
    old, new = tmp_path / "old.model", tmp_path / "new.model"
    save_file(MODEL.arrays, old, {"phonoflu": '{"format": 1, "kind": "test", "about": {}}'})
    save_model(load_model(old), new)
    assert model_digest(new) == model_digest(old) == file_digest(old) != file_digest(new)
