from sketchstudio.cli import main

main(prog_name="sketchstudio")
