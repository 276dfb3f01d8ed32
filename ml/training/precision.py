"""Where torch runs, and in which precision."""

import torch

GPU_BATCH_FACTOR = 8
NO_GPU_MEMORY = (
    "The GPU has too little free memory, even for the smallest piece of work. Another program may be using it."
)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it; emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    dtype = fastest_dtype(device)
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
