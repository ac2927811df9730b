// Package housing loads the California housing data of Pace and Barry (1997),
// drawn from the 1990 US census, exactly as scikit-learn presents it.
package housing

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"strconv"

	"github.com/descent/descent/datasets"
)

// member is the file in the archive that holds the table.
const member = "CaliforniaHousing/cal_housing.data"

// The columns of member, each a figure for one census block group.
const (
	longitude = iota
	latitude
	medianAge
	rooms
	bedrooms
	population
	households
	medianIncome
	medianValue
	columns
)

// Load returns the 20,640 rows, with eight features and the median house value
// in units of $100,000 as the target. It downloads the archive if src.Dir does
// not have it yet.
func Load(ctx context.Context, src Source) (*datasets.Set, error) {
	archive, err := src.archive(ctx, archiveSHA256)
	if err != nil {
		return nil, err
	}
	return unpack(archive)
}

func unpack(archive []byte) (*datasets.Set, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return nil, err
		}
		if header.Name == member {
			return parse(files)
		}
	}
}

func parse(r io.Reader) (*datasets.Set, error) {
	records := csv.NewReader(r)
	records.FieldsPerRecord, records.ReuseRecord = columns, true
	var x, y []float64
	for {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		var v [columns]float64
		for j, cell := range record {
			if v[j], err = strconv.ParseFloat(cell, 64); err != nil {
				return nil, err
			}
		}
		x = append(x, v[medianIncome], v[medianAge], v[rooms]/v[households], v[bedrooms]/v[households],
			v[population], v[population]/v[households], v[latitude], v[longitude])
		y = append(y, v[medianValue]/100_000)
	}
	set, err := datasets.New(x, y,
		"MedInc", "HouseAge", "AveRooms", "AveBedrms", "Population", "AveOccup", "Latitude", "Longitude")
	if err != nil {
		return nil, err
	}
	set.Target.Name = "MedHouseVal"
	return set, nil
}
