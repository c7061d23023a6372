# National totals from one day's file. Columns are found by name, because the feed has moved them.
BEGIN { FS = "," }
{ sub(/\r$/, "") }
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
$column["stato"] == "ITA" {
  day = substr($1, 1, 10)
  regions++
  cases += $column["totale_casi"]
  deaths += $column["deceduti"]
  in_hospital += $column["totale_ospedalizzati"]
}
END {
  printf "{\"day\": \"%s\", \"regions\": %d, \"cases\": %d, \"deaths\": %d, \"in_hospital\": %d}\n", day, regions, cases, deaths, in_hospital
}
