import pytest

from xentail.errors import InputError
from xentail.resources.hardware import RuntimeConfig
from xentail.translation import TranslationService
from xentail.translation.backends import registry
from xentail.translation.backends.registry import BackendSpec
from xentail.translation.cache import get_translation_cache_directory
from xentail.translation.protocol import Backend


class PrefixBackend(Backend):
    name = "prefix"

    def __init__(self, options):
        self.prefix = options.model

    def translate(self, sentences, source, target):
        return [f"{self.prefix} {sentence}" for sentence in sentences]

    def get_signature(self):
        return f"prefix@{self.prefix}"


@pytest.fixture
def register_backend(monkeypatch, cache_directory):
    monkeypatch.setattr(registry, "PrefixBackend", PrefixBackend, raising=False)

    def add_spec(**properties):
        spec = BackendSpec("prefix", "registry:PrefixBackend", **properties)
        monkeypatch.setitem(registry.BACKEND_SPECS, spec.name, spec)

    return add_spec


@pytest.mark.parametrize("is_remote", [False, True], ids=["local", "remote"])
def test_registry_entry_selects_backend_and_default_cache(register_backend, is_remote):
    register_backend(model_argument="required", is_remote=is_remote)
    [translation] = TranslationService("prefix:Hello").translate(["Hola."], "es")
    assert (translation.text, translation.translator) == ("Hello Hola.", "prefix")
    assert get_translation_cache_directory().exists() == is_remote


def test_registry_error_lists_registered_names(register_backend):
    register_backend(model_argument="required")
    with pytest.raises(InputError, match="prefix:MODEL"):
        TranslationService("prefix")


@pytest.mark.parametrize("is_remote", [False, True], ids=["local", "remote"])
def test_auto_includes_only_local_backends(register_backend, is_remote):
    register_backend(is_automatic=True, is_remote=is_remote)
    names = [backend.name for backend in registry.create_backends("auto", RuntimeConfig())]
    assert names == (["opus", "apertium"] if is_remote else ["opus", "apertium", "prefix"])


def test_registry_reports_declared_properties(register_backend):
    register_backend(is_rule_based=True, pivot_language="ca")
    names = ["prefix", "apertium", "opus", "given"]
    assert list(map(registry.is_rule_based_translator, names)) == [True, True, False, False]
    assert list(map(registry.get_pivot_language, names)) == ["ca", "es", None, None]
