"""The time that a call to the embedded model would take if the machine never fell below its peak."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BYTES_A_WEIGHT = 2


@dataclass
class Peak:
    """What all the cores together can do in a second."""

    operations: float
    bytes_read: float


def measure_peak(cores: int, scratch: Path) -> Peak:
    """Run peak.c on every core at once."""
    program = scratch / "peak"
    source = Path(__file__).with_name("peak.c")
    subprocess.run(["cc", "-O2", "-march=native", "-ffp-contract=fast", source, "-o", program], check=True)
    runs = [subprocess.Popen([program], stdout=subprocess.PIPE) for _ in range(cores)]
    figures = [run.communicate()[0].split() for run in runs]
    return Peak(sum(float(it[0]) for it in figures), sum(float(it[1]) for it in figures))


def weights_in(*modules: Any) -> int:
    """Count the entries of their matrices."""
    return sum(it.numel() for module in modules for it in module.parameters() if it.dim() > 1)


def seconds(model: Any, peak: Peak, distinct_tiles: int, tokens_in: int, tokens_out: int) -> float:
    """Charge the tiles and the prompt for their matrix products, and each token out for reading the weights."""
    parts, vision, text = model.model, model.config.vision_config, model.config.text_config
    patches = (vision.image_size // vision.patch_size) ** 2
    tile = patches * weights_in(parts.vision_model.embeddings.patch_embedding, parts.vision_model.encoder)
    tile += 2 * patches**2 * vision.hidden_size * vision.num_hidden_layers
    tile += patches // model.config.scale_factor**2 * weights_in(parts.connector)
    prompt = tokens_in * weights_in(parts.text_model.layers)
    # A token attends to half of the prompt, on average.
    prompt += tokens_in**2 * text.hidden_size * text.num_hidden_layers
    multiply_adds = distinct_tiles * tile + prompt
    bytes_read = (tokens_out - 1) * BYTES_A_WEIGHT * weights_in(parts.text_model.layers, model.lm_head)
    return float(2 * multiply_adds / peak.operations + bytes_read / peak.bytes_read)
