"""The engines that score pairs. `registry` lists them."""

from xentail.engines.registry import Engine, EngineSpec

__all__ = ["Engine", "EngineSpec"]
