module rules_ppy

go 1.26
