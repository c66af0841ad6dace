package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	hiddenUnits  = 32
	learningRate = 0.005
	// batchSize, weightDecay and maxEpochs are scikit-learn's defaults.
	batchSize, weightDecay, maxEpochs = 200, 1e-4, 200
	// maxPresented bounds the records seen over all epochs. It allows at least one epoch.
	maxPresented = 1_000_000
)

// network is a perceptron with one hidden layer of rectified units.
type network struct {
	// Parameters holds each feature's weights into the hidden units, then the output weights, the hidden biases
	// and the output bias.
	Parameters []float64 `json:"parameters"`
}

func parameterCount(width int) int { return (width+2)*hiddenUnits + 1 }

func (n *network) takes(width int) bool { return len(n.Parameters) == parameterCount(width) }

// block is the i'th run of one parameter for each hidden unit.
func (n *network) block(i int) []float64 { return n.Parameters[i*hiddenUnits : (i+1)*hiddenUnits] }

func (n *network) outputBias() *float64 { return &n.Parameters[len(n.Parameters)-1] }

func (n *network) predict(x []float64) float64 { return n.forward(x, make([]float64, hiddenUnits)) }

// forward leaves the activations in hidden.
func (n *network) forward(x, hidden []float64) float64 {
	copy(hidden, n.block(len(x)+1))
	for j, v := range x {
		floats.AddScaled(hidden, v, n.block(j))
	}
	for h, v := range hidden {
		hidden[h] = max(v, 0)
	}
	return *n.outputBias() + floats.Dot(hidden, n.block(len(x)))
}

// backward adds the gradient of half the squared error on one record.
func (n *network) backward(x []float64, target float64, gradient *network, hidden []float64) {
	miss := n.forward(x, hidden) - target
	*gradient.outputBias() += miss
	floats.AddScaled(gradient.block(len(x)), miss, hidden)
	for h, weight := range n.block(len(x)) {
		if hidden[h] > 0 {
			hidden[h] = miss * weight
		}
	}
	floats.Add(gradient.block(len(x)+1), hidden)
	for j, v := range x {
		floats.AddScaled(gradient.block(j), v, hidden)
	}
}

func fitNetwork(d Data) *network {
	random := newRandom()
	n := &network{make([]float64, parameterCount(d.Width))}
	// Glorot's bound, taken from the hidden layer, is near enough for the output layer too.
	bound := math.Sqrt(6 / float64(d.Width+hiddenUnits))
	for i := range n.Parameters {
		n.Parameters[i] = bound * (2*random.Float64() - 1)
	}
	n.train(d, min(max(maxPresented/d.Len(), 1), maxEpochs), func() []int { return random.Perm(d.Len()) })
	return n
}

// train runs Adam over the records, in the order given for each epoch.
func (n *network) train(d Data, epochs int, order func() []int) {
	count, weights := len(n.Parameters), (d.Width+1)*hiddenUnits
	gradient, hidden := &network{make([]float64, count)}, make([]float64, hiddenUnits)
	optimiser := adam{mean: make([]float64, count), square: make([]float64, count)}
	for range epochs {
		for batch := range slices.Chunk(order(), batchSize) {
			clear(gradient.Parameters)
			for _, i := range batch {
				n.backward(d.Row(i), d.Targets[i], gradient, hidden)
			}
			floats.AddScaled(gradient.Parameters[:weights], weightDecay, n.Parameters[:weights])
			floats.Scale(1/float64(len(batch)), gradient.Parameters)
			optimiser.step(n.Parameters, gradient.Parameters)
		}
	}
}

// adam keeps running means of the gradient and of its square.
type adam struct {
	mean, square []float64
	steps        float64
}

func (a *adam) step(parameters, gradient []float64) {
	const meanKept, squareKept, guard = 0.9, 0.999, 1e-8
	a.steps++
	rate := learningRate * math.Sqrt(1-math.Pow(squareKept, a.steps)) / (1 - math.Pow(meanKept, a.steps))
	for i, g := range gradient {
		a.mean[i] = meanKept*a.mean[i] + (1-meanKept)*g
		a.square[i] = squareKept*a.square[i] + (1-squareKept)*g*g
		parameters[i] -= rate * a.mean[i] / (math.Sqrt(a.square[i]) + guard)
	}
}
