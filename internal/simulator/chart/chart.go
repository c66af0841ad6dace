// Package chart draws line and bar charts as SVG, in one style.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	width, height = vg.Length(480), vg.Length(230)
	legendWidth   = vg.Length(104)
	longestName   = 18
)

// Chart is some series over common positions: X for lines, or Groups for bars.
type Chart struct {
	Title, XLabel, YLabel string
	X                     []float64
	Groups                []string
	Series                []Series
	// Top, if set, is the least height of the y axis, so that charts can be compared.
	Top float64
	// Percent shows fractions as percentages.
	Percent bool
}

// Series is one line, or one bar in each group.
type Series struct {
	Name string
	Y    []float64
	// Margins, if set, are drawn as whiskers on bars.
	Margins []float64
	// Colour picks from the palette. Lines that share one must differ in Dashed.
	Colour int
	Dashed bool
}

// Grey is the colour of a baseline. The others count up from zero.
const Grey = -1

// Colours is the number of colours that can be told apart.
const Colours = 8

// colour mostly follows the palette of Okabe and Ito, which survives colour blindness.
func colour(index int) color.Color {
	rgb := uint32(0x9aa3ad)
	if index >= 0 {
		rgb = [Colours]uint32{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x7b5ea7, 0x333333}[index%Colours]
	}
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

// SVG draws the chart as an svg element. Names in it are escaped.
func (c Chart) SVG() ([]byte, error) {
	p, legend := c.frame(), plot.NewLegend()
	legend.Top, legend.Left, legend.YOffs, legend.Padding, legend.ThumbnailWidth = true, true, -24, 4, 14
	legend.TextStyle.Font = sans(9)
	add := c.addLine
	if c.Groups != nil {
		add = c.addBars
	}
	for i, series := range c.Series {
		thumbnail, err := add(p, i)
		if err != nil {
			return nil, fmt.Errorf("drawing %s: %w", series.Name, err)
		}
		legend.Add(shorten(series.Name, longestName), thumbnail)
	}
	c.scale(p)
	canvas := vgsvg.New(width, height)
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	p.Draw(draw.Crop(whole, 4, -legendWidth-10, 4, -4))
	legend.Draw(draw.Crop(whole, width-legendWidth, 0, 0, 0))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes()[max(0, bytes.Index(out.Bytes(), []byte("<svg"))):], err
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (c Chart) frame() *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = c.Title, sans(11), 8
	p.X.Label.Text, p.Y.Label.Text = c.XLabel, c.YLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(9), sans(9), 4
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = colour(Grey), colour(Grey), 3, 0
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 0xe4}
	p.Add(grid)
	return p
}

func (c Chart) scale(p *plot.Plot) {
	p.Y.Min, p.Y.Max = 0, max(c.Top, 1.04*p.Y.Max, 1e-6)
	p.X.Min = min(p.X.Min, 0)
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{}, roundTicks{c.Percent}
	if c.Groups != nil {
		names := make([]string, len(c.Groups))
		for i, name := range c.Groups {
			names[i] = shorten(name, 72/len(names))
		}
		p.NominalX(names...)
		p.X.Min, p.X.Max, p.Y.Padding, p.X.Padding = -0.5, float64(len(names))-0.5, 0, 4
	}
}

// roundTicks marks an axis about five times, at multiples of 1, 2 or 5.
type roundTicks struct{ percent bool }

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6.5 {
			step *= factor
		}
	}
	for i := math.Ceil(low / step); i*step <= high*(1+1e-9); i++ {
		tick := plot.Tick{Value: i * step, Label: strconv.FormatFloat(i*step, 'g', 6, 64)}
		if r.percent {
			tick.Label = strconv.FormatFloat(100*i*step, 'g', 6, 64) + "%"
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

func (c Chart) addLine(p *plot.Plot, index int) (plot.Thumbnailer, error) {
	series := c.Series[index]
	points := make(plotter.XYs, min(len(c.X), len(series.Y)))
	for i := range points {
		points[i] = plotter.XY{X: c.X[i], Y: series.Y[i]}
	}
	line, err := plotter.NewLine(points)
	if err != nil {
		return nil, err
	}
	if line.Color, line.Width = colour(series.Colour), 1.3; series.Dashed {
		line.Dashes = []vg.Length{4, 2}
	}
	p.Add(line)
	return line, nil
}

// addBars draws in the units of the axes, so that whiskers line up with bars at any width.
func (c Chart) addBars(p *plot.Plot, index int) (plot.Thumbnailer, error) {
	series, breadth := c.Series[index], min(0.8/float64(len(c.Series)), 0.25)
	var rings []plotter.XYer
	var whiskers struct {
		plotter.XYs
		plotter.YErrors
	}
	for group, y := range series.Y {
		left := float64(group) + breadth*(float64(index)-float64(len(c.Series))/2)
		right := left + 0.92*breadth
		rings = append(rings, plotter.XYs{{X: left}, {X: left, Y: y}, {X: right, Y: y}, {X: right}})
		if group < len(series.Margins) && series.Margins[group] > 0 {
			whiskers.XYs = append(whiskers.XYs, plotter.XY{X: (left + right) / 2, Y: y})
			whiskers.YErrors = append(whiskers.YErrors, struct{ Low, High float64 }{min(y, series.Margins[group]), series.Margins[group]})
		}
	}
	bars, err := plotter.NewPolygon(rings...)
	if err != nil {
		return nil, err
	}
	bars.Color, bars.Width = colour(series.Colour), 0
	p.Add(bars)
	if len(whiskers.XYs) > 0 {
		marks, err := plotter.NewYErrorBars(whiskers)
		if err != nil {
			return nil, err
		}
		marks.CapWidth, marks.Width = 3, 0.7
		p.Add(marks)
	}
	return bars, nil
}

// shorten keeps the end of a name, which is what tells one queue from another.
func shorten(name string, most int) string {
	if runes := []rune(name); len(runes) > most {
		return "…" + string(runes[len(runes)-max(most-1, 1):])
	}
	return name
}
