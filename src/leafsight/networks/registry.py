"""Every network that a recipe can name, told apart by `kind`."""

from typing import Annotated

from pydantic import Field

from leafsight.networks.ablation import AblationSpec
from leafsight.networks.baseline import BaselineSpec
from leafsight.networks.ensemble import EnsembleSpec
from leafsight.networks.evidence import EvidenceSpec
from leafsight.networks.mshan import MsHanSpec
from leafsight.networks.msvit.classifier import MsVitSpec
from leafsight.networks.msvit.finder import FinderSpec
from leafsight.networks.msvit.hybrid import HybridSpec

type AnyNetworkSpec = Annotated[
    BaselineSpec
    | EvidenceSpec
    | EnsembleSpec
    | MsHanSpec
    | AblationSpec
    | MsVitSpec
    | FinderSpec
    | HybridSpec,
    Field(discriminator="kind"),
]
