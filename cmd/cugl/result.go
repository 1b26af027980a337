package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func printResult(result fmt.Stringer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Println(result)
	return err
}
