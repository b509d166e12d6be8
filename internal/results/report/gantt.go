package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

const (
	usualGantts  = 16
	mostGantts   = 200
	ganttColumns = 1200
	ganttRows    = 256
	mostLabels   = 60
)

// gantts is the Gantt charts of some nodes. Each is painted into a picture of fixed size, a job
// colouring each cell by the share that it covers, so a million jobs cost no more than ten.
type gantts struct {
	grid     *results.Grid
	began    clock.Time
	from, to float64 // the span that is drawn, in seconds from began
	text     string  // the introduction to the charts
	shown    []clock.ActorID
	byNode   map[clock.ActorID]*gantt
}

type gantt struct {
	rows   int
	paint  [][3]float32 // by cell: how much red, green and blue the jobs subtract from white
	jobs   int
	kinds  [len(ganttKinds)]bool // whether each kind of execution is drawn
	labels []ganttLabel          // of the first few jobs that have room for one
}

type ganttLabel struct {
	id       string
	from, to float64
	cores    [2]float64
	colour   color.NRGBA
}

func newGantts(grid *results.Grid, began clock.Time, makespan float64, options Options) (*gantts, error) {
	g := &gantts{grid: grid, began: began, to: makespan, byNode: map[clock.ActorID]*gantt{}}
	if options.From != nil {
		g.from = options.From.Seconds()
	}
	if options.To != nil {
		g.to = min(options.To.Seconds(), makespan)
	}
	if g.from >= g.to {
		return nil, config.Invalidf("--from and --to",
			"they leave nothing of the run, which lasts %s; count both from the first submission", human.Span(makespan))
	}
	if len(options.Nodes) > mostGantts {
		return nil, config.Invalidf("--nodes", "a page has room for %d charts; name fewer", mostGantts)
	}
	for _, name := range options.Nodes {
		id, ok := grid.Find(name)
		if !ok {
			return nil, config.Invalidf("--nodes "+name,
				"there is no such node; use a name from %s, such as %s", results.NodesFile, grid.Nodes[0].Name)
		}
		if !slices.Contains(g.shown, id) {
			g.shown = append(g.shown, id)
		}
	}
	g.text = "Each block is a job on its cores, and white is idle."
	if g.shown == nil {
		g.chooseNodes()
	}
	g.text += " \"gridweave report\" with --nodes, --from and --to draws other nodes, or a part of the run."
	for _, id := range g.shown {
		rows := int(min(grid.Nodes[id].Cores, ganttRows))
		g.byNode[id] = &gantt{rows: rows, paint: make([][3]float32, rows*ganttColumns)}
	}
	return g, nil
}

func (g *gantts) chooseNodes() {
	var all []clock.ActorID
	for i, n := range g.grid.Nodes {
		if !n.Shared {
			all = append(all, clock.ActorID(i))
		}
	}
	if len(all) < len(g.grid.Nodes) {
		g.text += " Jobs on a time-shared node have no cores of their own, so it has no chart."
	}
	unused := func(id clock.ActorID) bool { return !(g.grid.Nodes[id].Utilisation > 0) }
	if used := slices.DeleteFunc(slices.Clone(all), unused); len(used) < len(all) {
		all = used
		g.text += " Nodes that ran nothing are left out."
	}
	if len(all) <= usualGantts {
		g.shown = all
		return
	}
	slices.SortStableFunc(all, func(a, b clock.ActorID) int {
		return cmp.Compare(g.grid.Nodes[b].Utilisation, g.grid.Nodes[a].Utilisation)
	})
	for i := range usualGantts {
		g.shown = append(g.shown, all[i*(len(all)-1)/(usualGantts-1)])
	}
	g.text += fmt.Sprintf(" These are %d of the nodes, taken evenly from the busiest to the least busy.", usualGantts)
}

// An execution is one stretch of a job on its cores: the final one, or one that was interrupted.
type execution struct {
	node       clock.ActorID
	start, end clock.Time
	cores      string // the column of the row that lists the cores
	kind       int    // an index of ganttKinds
}

// The kinds of execution.
const (
	localExecution = iota
	migratedExecution
	interruptedExecution
)

var ganttKinds = [...]key{
	localExecution:       {"submitted here", []plot.Thumbnailer{swatch{blue}}},
	migratedExecution:    {"came from another node", []plot.Thumbnailer{swatch{orange}}},
	interruptedExecution: {"interrupted", []plot.Thumbnailer{swatch{ink}}},
}

func (g *gantts) add(row *results.Reader, e execution) {
	node, own := e.node, g.byNode[e.node]
	if own == nil {
		return
	}
	from, to := max(e.start.Sub(g.began).Seconds(), g.from), min(e.end.Sub(g.began).Seconds(), g.to)
	if from >= to {
		return
	}
	own.kinds[e.kind] = true
	// Neighbours get unlike shades, so that they can be told apart.
	_, shade := math.Modf(float64(own.jobs) * math.Phi)
	colour := blend([]color.NRGBA{blue, orange, ink}[e.kind], rgb(0xffffff), 0.55*shade)
	own.jobs++
	n, perSecond := &g.grid.Nodes[node], ganttColumns/(g.to-g.from)
	for i, cores := range row.Cores(e.cores) {
		low, high := float64(cores[0]-n.FirstCore), float64(cores[1]-n.FirstCore)
		perCore := float64(own.rows) / float64(n.Cores)
		own.cover(colour, (from-g.from)*perSecond, (to-g.from)*perSecond, low*perCore, high*perCore)
		if i == 0 && (to-from)*perSecond > 25 && (high-low)*14 >= float64(n.Cores) && len(own.labels) <= mostLabels {
			own.labels = append(own.labels, ganttLabel{row.Text("job_id"), from, to, [2]float64{low, high}, colour})
		}
	}
}

func (g *gantt) cover(c color.NRGBA, left, right, bottom, top float64) {
	for row := max(math.Floor(bottom), 0); row < min(top, float64(g.rows)); row++ {
		height := min(top, row+1) - max(bottom, row)
		for column := math.Floor(left); column < min(right, ganttColumns); column++ {
			share := float32(height * (min(right, column+1) - max(left, column)))
			cell := &g.paint[int(row)*ganttColumns+int(column)]
			cell[0] += share * float32(255-c.R)
			cell[1] += share * float32(255-c.G)
			cell[2] += share * float32(255-c.B)
		}
	}
}

func (g *gantts) charts() (charts []*chart) {
	unit, size := human.TimeUnit(g.to)
	for i, id := range g.shown {
		n, own := &g.grid.Nodes[id], g.byNode[id]
		p := newPanel("Time since the first submission ("+unit+")", "Core")
		p.Y.Tick.Marker = plainTicks{whole: true}
		p.Add(plotter.NewImage(own.picture(), g.from/size, 0, g.to/size, float64(n.Cores)))
		if len(own.labels) <= mostLabels {
			p.Add(own.labeller(size))
		}
		c := &chart{
			Name: fmt.Sprint("gantt-", id), Title: "Node " + n.Name, Folded: i >= 2,
			panels: []*plot.Plot{p}, panelHeight: 2.2 * vg.Inch,
			Caption: fmt.Sprintf("It shows %s. Over the whole run its cores were %s busy.",
				human.Count(own.jobs, "execution"), human.Percent(n.Utilisation)),
		}
		for kind, drawn := range own.kinds {
			if drawn {
				c.legend = append(c.legend, ganttKinds[kind])
			}
		}
		charts = append(charts, c)
	}
	return charts
}

func (g *gantt) picture() image.Image {
	// Coarse steps of colour make the picture's file far smaller.
	remaining := func(taken float32) uint8 { return 255 - uint8(min(taken+4, 255))&^7 }
	return raster(ganttColumns, g.rows, 1, ganttRows/g.rows, func(column, row int) color.NRGBA {
		cell := g.paint[(g.rows-1-row)*ganttColumns+column]
		return color.NRGBA{remaining(cell[0]), remaining(cell[1]), remaining(cell[2]), 255}
	})
}

func (g *gantt) labeller(unit float64) painter {
	return func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, l := range g.labels {
			style := centred(7.5, legibleOn(l.colour))
			if style.Width(l.id)+2 < at(l.to/unit, 0).X-at(l.from/unit, 0).X {
				c.FillText(style, at((l.from+l.to)/2/unit, (l.cores[0]+l.cores[1])/2), l.id)
			}
		}
	}
}
