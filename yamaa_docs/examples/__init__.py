"""Worked examples: invented inputs for each rule, with the results of the yamaa engine."""
