// Package inspect is the inspect command, with the column flags and tables that reconstruct shares.
package inspect

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
)

// Command returns the inspect command.
func Command() *cobra.Command {
	var columns ColumnFlags
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "inspect READINGS...",
		Short: "Show how a file of road readings is understood",
		Long: `Inspect reads the files of a road's readings as reconstruct does: CSV, xlsx or
SUMO's XML, plain or in gzip, and - for standard input. It shows the columns,
units, times and stations that it found, and counts what it skipped at each.

A file in the native format needs no flags. Its header is

  time [s],position [m],speed [km/h]

with density [veh/km], flow [veh/h], occupancy [%], sensor and lane optional. For
any other file, name the columns with the flags below.`,
		Example: `  stackpinn inspect readings.csv

  # Four lanes of radar, stamped as each interval ends, toward falling mile markers
  stackpinn inspect radar.csv --time time_unix_fix --stamp end --position milemarker:mi \
    --speed 'lane*_speed:mph' --flow 'lane*_volume:veh/30s' --direction falling

  # A PeMS report without its imputed rows, saved in the native format
  stackpinn inspect pems.xlsx --position 'Postmile (Abs):mi' --speed AggSpeed:mph \
    --stamp start --drop '% Observed=0' --csv > readings.csv

  # A week of PeMS station exports, with the district's metadata
  stackpinn inspect d07_text_station_5min_*.txt.gz --stations d07_text_meta.txt \
    --drop 'Freeway!=405' --drop 'Direction!=N'

  # A column for each station, headed by its milepost
  stackpinn inspect wide.csv --wide speed:mph --position header:mi

  # Positions from a table of stations
  stackpinn inspect loops.csv --sensor id --stations stations.csv --position km:km`,
		Args: command.Arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := columns.Read(cmd, args...)
			if err != nil {
				return err
			}
			if asCSV {
				err = set.WriteCSV(cmd.OutOrStdout())
			} else {
				err = command.PrintTables(cmd, ReadingsTables(set)...)
			}
			if skipped := set.Tally.String(); asCSV && skipped != "" {
				cmd.PrintErrln("skipped:", skipped)
			}
			command.Tell(cmd, set.Notices)
			return err
		},
	}
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print the readings kept, sorted, in the native format")
	columns.Add(cmd)
	return cmd
}
