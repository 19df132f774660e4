"""Every feature through the command line, with one process per feature."""

from functools import partial
from pathlib import Path

from tests.benchmarks.measurement import run_cli
from tests.benchmarks.speed.features.workload import (
    SAMPLE_SKETCH,
    Feature,
    Measurements,
    Workload,
    time_actions,
)


def measure_command_line(workload: Workload) -> Measurements:
    import resource  # Unix only; a module-level import would break every benchmark on Windows

    def convert_path(path: Path, target: str, method: str) -> None:
        options = ("--to", target, "--method", method, "-o", workload.output_directory)
        run_cli("convert", path, "--set", "training", *options)

    search = ("search", SAMPLE_SKETCH, "--gallery", workload.gallery_directory, "--set", "training")
    commands = {
        Feature.IMPORT_SET: ("sets", "import", workload.set_directory, "--name", "training"),
        Feature.ENROL: search,
        Feature.SEARCH: search,
        Feature.REPORT: ("report", workload.case_path, "-o", workload.report_path),
        Feature.LINEUP: ("lineup", "0001.png", *search[2:], "-o", workload.lineup_path),
        Feature.LAYERS: ("render", workload.case_path, "-o", workload.layers_path),
        Feature.POSTER: ("poster", workload.case_path, "--reference=1", "-o", workload.poster_path),
        Feature.EVALUATE: ("evaluate", "--set", workload.evaluation_directory, "--to", "sketch"),
    }
    actions = workload.create_conversion_actions(convert_path)
    actions[Feature.BATCH] = partial(convert_path, workload.batch_directory, "sketch", "studio")
    actions |= {feature: partial(run_cli, *arguments) for feature, arguments in commands.items()}
    seconds = time_actions(actions)
    return Measurements(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
