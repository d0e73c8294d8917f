"""Which of the card's counters to collect. A CPU has none of them, so these are only passed along."""

from typing import Any


class ProfilerLevel:
    Level0, Level1, Level2, Level_none = "Level0", "Level1", "Level2", "Level_none"


class AiCMetrics:
    AiCoreNone = "AiCoreNone"
    ArithmeticUtilization = "ArithmeticUtilization"
    L2Cache = "L2Cache"
    Memory = "Memory"
    MemoryAccess = "MemoryAccess"
    MemoryL0 = "MemoryL0"
    MemoryUB = "MemoryUB"
    PipeUtilization = "PipeUtilization"
    ResourceConflictRatio = "ResourceConflictRatio"


class ExportType:
    Db, Text = "db", "text"


class HostSystem:
    CPU, DISK, MEM, NETWORK, NUMA, OSRT = "cpu", "disk", "mem", "network", "numa", "osrt"


class _ExperimentalConfig:
    def __init__(self, *settings: Any, **named_settings: Any) -> None:
        self.settings, self.named_settings = settings, named_settings
