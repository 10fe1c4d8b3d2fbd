"""The steps of a round in memory, and the scan as a ratio to just reading its bytes."""

import sys

import harness

harness.require_data()
harness.print_header("Pool", "Fit ms", "Scan ms", "Select ms", "MB read", "Read ms", "Scan / read")
for workload in [*(harness.generated(1_000_000, n) for n in (2, 4, 77)), harness.dialogue()]:
    row = harness.timed(sys.argv[1], workload.labeled, workload.pool).output
    harness.print_row(workload.name, row.strip())
