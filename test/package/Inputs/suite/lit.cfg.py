"""Another project's lit suite. --param racewindow=PREFIX names RaceWindow's tree."""

import lit.formats

config.name = "Bank"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c"]
lit_config.load_config(config, lit_config.params["racewindow"] + "/share/racewindow/lit.cfg.py")
