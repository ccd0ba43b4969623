"""Typed recipes: everything about a run except its photos."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from leafsight.errors import UsageError
from leafsight.modelfile.metadata import Share, Source
from leafsight.networks.registry import AnyNetworkSpec

BUNDLED_RECIPES = Path(__file__).with_name("recipes")
DEFAULT_SIDE = 224

type Side = Annotated[int, Field(ge=16, le=2048)]
type Precision = Literal["float32", "float16", "int8"]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Optimiser(Table):
    kind: Literal["adam", "adamw"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    trunk_learning_rate: NonNegativeFloat | None = None
    layer_decay: float = Field(default=1.0, gt=0, le=1)
    frozen_below: Share = 0.0
    weight_decay: NonNegativeFloat = 0.05
    max_gradient_norm: PositiveFloat | None = None
    schedule: Literal["cosine", "plateau"] = "cosine"
    warmup_share: Share = 0.05
    plateau_patience: PositiveInt = 2
    plateau_factor: float = Field(default=0.3, gt=0, lt=1)


class Sampling(Table):
    balance_classes: bool = False
    field_repeats: PositiveInt = 1
    box_share: Share = 0.0
    not_leaf_share: Share = 0.0


class Augmentation(Table):
    flips: bool = True
    rotation: float = Field(default=20.0, ge=0, le=180)
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.9, 1.2)
    stretch: float = Field(default=1.0, ge=1)
    contrast: float = Field(default=0.2, ge=0, lt=1)
    light: Share = 0.0
    degrade: Share = 0.0
    occlude: Share = 0.0
    paste: Share = 0.0
    transplant: Share = 0.0
    spot_diseases: tuple[str, ...] = ()


class Loss(Table):
    condition: NonNegativeFloat = 1.0
    heads: NonNegativeFloat = 0.0
    label_smoothing: Share = 0.0
    source_floor: float = Field(default=1.0, gt=0, le=1)
    distillation: NonNegativeFloat = 0.0
    distillation_temperature: PositiveFloat = 2.0
    taught_share: float = Field(default=1.0, gt=0, le=1)


class Credit(Source, Table):
    """A source that refuses unknown keys, lest a misspelt licence be dropped."""

    model_config = Table.model_config


class Recipe(Table):
    name: str
    network: AnyNetworkSpec
    size: Side = DEFAULT_SIDE
    stored_size: Side | None = None
    epochs: NonNegativeInt = 10
    batch_size: int = Field(default=32, ge=2)
    patience: PositiveInt | None = None
    seed: int = Field(default=0, ge=0)
    negative_share: float = Field(default=0.1, gt=0, lt=0.5)
    precision: Precision = "float32"
    refit_head: bool = False
    starts_from: tuple[str, ...] = ()
    teachers: tuple[str, ...] = ()
    optimiser: Optimiser = Optimiser()
    sampling: Sampling = Sampling()
    augmentation: Augmentation = Augmentation()
    loss: Loss = Loss()
    sources: tuple[Credit, ...] = ()


def load_recipe(name_or_path: str | Path, **changes: Any) -> Recipe:
    """A bundled recipe or a TOML file. `changes` override its keys; a dict merges into its table."""
    keys = merged({"name": Path(name_or_path).stem, **_read(name_or_path, ())}, changes)
    match keys:
        case {"network": {"kind": "ensemble"} as ensemble, "starts_from": [*names]}:
            members = [{"size": DEFAULT_SIDE} | _read(str(name), ()) for name in names]
            keys["network"] = {**ensemble, "members": members}
    try:
        recipe = Recipe.model_validate(keys)
    except ValidationError as error:
        faults = "; ".join(_describe(fault) for fault in error.errors())
        raise UsageError(f"Recipe {name_or_path}: {faults}.") from None
    if not (recipe.epochs or recipe.starts_from):
        raise UsageError(f"Recipe {name_or_path}: epochs: 0 needs starts_from.")
    return recipe


def forerunners(recipe: Recipe, needed_by: tuple[str, ...] = ()) -> list[str]:
    """The recipes to train before this one, each once and after those that it needs."""
    names = []
    for name in (*recipe.starts_from, *recipe.teachers):
        if name in needed_by:
            raise UsageError(f"Recipe {name} needs itself to be trained first.")
        names += [*forerunners(load_recipe(name), (*needed_by, name)), name]
    return list(dict.fromkeys(names))


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        same_table = isinstance(old, dict) and isinstance(value, dict)
        keeps_kind = same_table and (key != "network" or value.get("kind") in (None, base[key].get("kind")))
        result[key] = merged(base[key], value) if keeps_kind else value
    return result


def _read(name_or_path: str | Path, extended_by: tuple[Path, ...], folder: Path = Path()) -> dict[str, Any]:
    bundled = {path.stem: path for path in BUNDLED_RECIPES.glob("*.toml")}
    path = bundled.get(str(name_or_path), folder / name_or_path).resolve()
    if not path.is_file():
        raise UsageError(
            f"No recipe {name_or_path}: give a TOML file or one of {', '.join(sorted(bundled))}."
        )
    if path in extended_by:
        raise UsageError(f"Recipe {name_or_path} extends itself.")
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"Recipe {name_or_path} is not TOML in UTF-8: {error}.") from None
    if "extends" not in keys:
        return keys
    return merged(_read(str(keys.pop("extends")), (*extended_by, path), path.parent), keys)


def _describe(fault: Any) -> str:
    parts = [str(part) for part in fault["loc"]]
    if parts[0] == "network" and len(parts) > 1:
        del parts[1]  # Pydantic puts the network's kind here.
    key = ".".join(parts)
    return f"unknown key {key}" if fault["type"] == "extra_forbidden" else f"{key}: {fault['msg']}"
