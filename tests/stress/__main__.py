"""The stress test runner: `python -m tests.stress NAME [OPTIONS]`."""

import click

from tests.stress import (
    fuzzing,
    installation,
    kills,
    memory,
    people_kills,
    random_walk,
    write_errors,
)

main = click.Group(
    help="Run a long fault-injection or endurance test. A failure gives a nonzero exit status.",
    context_settings={"terminal_width": 100, "show_default": True},
    commands=[
        kills.kill_case_writer,
        kills.kill_gallery_writer,
        people_kills.kill_people_writer,
        write_errors.check_write_errors,
        fuzzing.fuzz_files,
        memory.measure_memory,
        random_walk.run_random_walk,
        installation.check_installation,
    ],
)

if __name__ == "__main__":
    main()
