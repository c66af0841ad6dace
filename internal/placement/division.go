package placement

import "fairlead/internal/simplex"

const (
	// maxLevel keeps the linear program bounded.
	maxLevel = 2
	// surplusWorth hands out the nodes that the lowest class cannot use.
	surplusWorth = 1e-4
)

// column is a variable of the linear program: the fraction of a shape's nodes that are filled in one way.
type column struct {
	shape int
	yield yield
}

// divideNodes returns the containers of each class where the nodes are filled to maximise the lowest class's level.
func (g *group) divideNodes(counts []int) (supply yield) {
	var columns []column
	for s, count := range counts {
		for _, y := range g.yields[s] {
			if count > 0 {
				columns = append(columns, column{s, y})
			}
		}
	}
	x, err := simplex.Maximize(g.buildProgram(counts, columns))
	if err != nil {
		return supply // the program is bounded and feasible, so only round-off gets here
	}
	for j, col := range columns {
		for c, y := range col.yield {
			supply[c] += x[j] * float64(counts[col.shape]) * y
		}
	}
	return supply
}

// buildProgram bounds the level, which is the last variable, gives each shape out once, and holds the level to
// what each class is supplied.
func (g *group) buildProgram(counts []int, columns []column) (worth []float64, rows [][]float64, bounds []float64) {
	level := len(columns)
	worth = make([]float64, level+1)
	worth[level] = 1
	addRow := func(bound float64) []float64 {
		rows, bounds = append(rows, make([]float64, level+1)), append(bounds, bound)
		return rows[len(rows)-1]
	}
	addRow(maxLevel)[level] = 1
	for range counts {
		addRow(1)
	}
	for j, col := range columns {
		rows[1+col.shape][j] = 1
	}
	for _, c := range g.classes {
		row := addRow(0)
		row[level] = 1
		for j, col := range columns {
			row[j] = -col.yield[c] * float64(counts[col.shape]) / g.blend[c].need()
			worth[j] += surplusWorth * min(-row[j], 1)
		}
	}
	return worth, rows, bounds
}
