package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

// octants returns points in space, labelled by how many coordinates are positive.
func octants() model.Data[float64] {
	rng := rand.New(rand.NewPCG(1, 2))
	data := model.Data[float64]{Rows: blas.NewMatrix[float64](256, 3)}
	for i := range data.Rows.Rows {
		row, positive := data.Rows.Row(i), 0
		for j := range row {
			if row[j] = rng.NormFloat64(); row[j] > 0 {
				positive++
			}
		}
		data.Labels = append(data.Labels, fmt.Sprint(positive))
	}
	return data
}

func trained(t *testing.T) *model.Model[float64] {
	t.Helper()
	settings := model.Settings{Preprocessing: model.Standardize, Anchors: 16, Cost: 10}.OrPaper()
	m, _, err := model.Train(t.Context(), octants(), model.Options{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func start(t *testing.T, m *model.Model[float64]) (url string) {
	server := httptest.NewServer(newHandler(m))
	t.Cleanup(server.Close)
	return server.URL
}

// post returns the answer to a request, which must have the given status. Any goroutine may call it.
func post[A answer](t *testing.T, url, body string, status int) (got A) {
	t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return got
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&got); err != nil || response.StatusCode != status {
		t.Errorf("%s %.40s: status %d, want %d; decoding: %v", url, body, response.StatusCode, status, err)
	}
	return got
}

func TestConcurrentClientsMatchDirectCalls(t *testing.T) {
	m, rows := trained(t), octants().Rows
	predictions, codes := make([]prediction, rows.Rows), make([]code, rows.Rows)
	for i := range rows.Rows {
		probabilities, c := make([]float64, len(m.Labels())), m.NewCodes(1)
		label, err := m.Probabilities(probabilities, rows.Row(i))
		if err != nil {
			t.Fatal(err)
		}
		if err := m.Encode(c, rows.Row(i)); err != nil {
			t.Fatal(err)
		}
		predictions[i], codes[i] = prediction{label, map[string]float64{}, nil}, code{c.Index, c.Weight, nil}
		for class, name := range m.Labels() {
			predictions[i].Probabilities[name] = probabilities[class]
		}
	}

	const clients = 32
	url := start(t, m)
	var wg sync.WaitGroup
	for client := range clients {
		wg.Go(func() {
			for i := client; i < rows.Rows; i += clients {
				x := rows.Row(i)
				body := fmt.Sprintf(`{"row": [%v, %v, %v]}`, x[0], x[1], x[2])
				if diff := cmp.Diff(predictions[i], post[prediction](t, url+"/predict", body, http.StatusOK)); diff != "" {
					t.Errorf("prediction of row %d (-direct +served):\n%s", i, diff)
				}
				if diff := cmp.Diff(codes[i], post[code](t, url+"/encode", body, http.StatusOK)); diff != "" {
					t.Errorf("code of row %d (-direct +served):\n%s", i, diff)
				}
				// A refused row must not spoil the scratch space that others use next.
				post[failure](t, url+"/encode", `{"row": [0, 1e300, 0]}`, http.StatusBadRequest)
			}
		})
	}
	wg.Wait()
}

func TestBadRequestsNameTheCause(t *testing.T) {
	url := start(t, trained(t))
	for _, test := range []struct {
		body   string
		status int
		cause  string
	}{
		{``, http.StatusBadRequest, "unexpected end"},
		{`{"x": [1, 2, 3]}`, http.StatusBadRequest, `want a body like {"row"`},
		{`{"row": [1, 2, 3]} {}`, http.StatusBadRequest, "after top-level value"},
		{`{"row": [1, "two", 3]}`, http.StatusBadRequest, `"two" is not a number`},
		{`{"row": [1, 2]}`, http.StatusBadRequest, "dimension 2, want 3"},
		{`{"row": []}`, http.StatusBadRequest, "dimension 0, want 3"},
		{`{"row": [1, null, 3]}`, http.StatusBadRequest, "column 1: \"null\" is not a finite number"},
		{`{"row": [1, 2, 1e300]}`, http.StatusBadRequest, "column 2: 1e+300 is out of range"},
		{`{"row": [` + strings.Repeat("1, ", 500) + `1]}`, http.StatusRequestEntityTooLarge, "over 1216 bytes"},
	} {
		for _, path := range []string{"/predict", "/encode"} {
			if got := post[failure](t, url+path, test.body, test.status); !strings.Contains(got.Error, test.cause) {
				t.Errorf("%s %.40s: error %q, want it to say %q", path, test.body, got.Error, test.cause)
			}
		}
	}
}

func TestFittedModelOnlyEncodes(t *testing.T) {
	m, err := model.Fit(t.Context(), octants(), model.Options{Settings: model.Settings{Anchors: 8, Scheme: "lpc"}})
	if err != nil {
		t.Fatal(err)
	}
	url, body := start(t, m), `{"row": [1, 2, 3]}`
	if got := post[code](t, url+"/encode", body, http.StatusOK); got.Anchors != nil || len(got.Weights) != 8 {
		t.Errorf("got %v, want a dense code of 8 weights", got)
	}
	if got := post[failure](t, url+"/predict", body, http.StatusNotFound); got.Error != model.ErrNoClassifier.Error() {
		t.Errorf("got %q, want %q", got.Error, model.ErrNoClassifier)
	}
}

// A watchedListener tells when it is closed, which is the first step of a shutdown.
type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestShutdownFinishesRequests(t *testing.T) {
	inner, err := net.Listen("tcp", "localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	listener := watchedListener{inner, make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stop()
		<-listener.closed
		reply(w, http.StatusOK, prediction{Label: "late"})
	})

	var wg sync.WaitGroup
	wg.Go(func() {
		defer stop()
		if got := post[prediction](t, "http://"+listener.Addr().String(), "", http.StatusOK); got.Label != "late" {
			t.Errorf("got %v from a request that was under way", got)
		}
	})
	if err := serve(ctx, listener, handler); err != nil {
		t.Error(err)
	}
	wg.Wait()
}

func TestRegression(t *testing.T) {
	data := model.Data[float64]{Rows: octants().Rows}
	for i := range data.Rows.Rows {
		data.Targets = append(data.Targets, 100+2*data.Rows.Row(i)[0])
	}
	m, _, err := model.Train(t.Context(), data, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	url := start(t, m) + "/predict"
	if got := post[estimate](t, url, `{"row": [1.5, 0, 0]}`, http.StatusOK); math.Abs(got.Value-103) > 0.05 {
		t.Errorf("got %v", got.Value)
	}
	post[failure](t, url, `{"row": [1.5, 0]}`, http.StatusBadRequest)
}

func TestCellsByName(t *testing.T) {
	file := "id,Town,age,member,y\n"
	for i := range 90 {
		town := []string{"Oslo", "Bern", ""}[i%3]
		file += fmt.Sprintf("%d,%s,%d,%v,%s\n", i, town, 20+i%31, i%2 == 0, "obg"[i%3:i%3+1])
	}
	table, err := dataset.Read[float64](t.Context(), "-", dataset.Options{LabelColumn: "y", Stdin: strings.NewReader(file)})
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := model.Train(t.Context(), model.Data[float64]{Rows: table.Rows, Labels: table.Labels, Schema: table.Schema}, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	url := start(t, m) + "/predict"
	for body, want := range map[string]string{
		`{"age": 30, "Town": "Oslo", "member": true}`:                        "o",
		`{"row": {"AGE": "30", "town": "bern", "member": 0, "other": [1]}}`:  "b",
		`{"id": {}, "age": null, "Town": null, "member": false, "y": "any"}`: "g",
		`{"row": [7, "B\u0065rn", 3e1, true]}`:                               "b",
	} {
		if got := post[prediction](t, url, body, http.StatusOK); got.Label != want {
			t.Errorf("%s: got %q, want %q", body, got.Label, want)
		}
	}
	for body, want := range map[string]string{
		`{"age": 30, "City": "Oslo", "member": true}`:    `column "Town" is absent`,
		`{"age": "old", "Town": "Oslo", "member": true}`: `column "age": "old" is not a number`,
		`{"age": 30, "Town": ["Oslo"], "member": true}`:  "a list or an object",
	} {
		if got := post[failure](t, url, body, http.StatusBadRequest); !strings.Contains(got.Error, want) {
			t.Errorf("%s: got %q, want %q", body, got.Error, want)
		}
	}
}

func TestCellsAsInTraining(t *testing.T) {
	const file = "sum;at\n1.043,84;1970-01-01T10:00+01:00\n25.649;1970-01-02T11:00-05:00\n"
	table, err := dataset.Read[float64](t.Context(), "-", dataset.Options{Stdin: strings.NewReader(file)})
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Fit(t.Context(), model.Data[float64]{Rows: table.Rows, Schema: table.Schema}, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string][]float64{
		`{"sum": "25.649", "at": "1970-01-01T03:00+02:00"}`: {25649, 3600, 7200},
		`{"sum": 25.649, "at": "1970-01-01"}`:               {25.649, 0, 0},
	} {
		if got, _, err := (rowReader{m, m.Schema()}).read(strings.NewReader(body)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %v and %v, want %v", body, got, err, want)
		}
	}
}

func TestUnseenWordsAreNamed(t *testing.T) {
	rows := strings.Repeat("Oslo,red,1,0\nBern,blue,2,1\nBern,red,4,1\n", 10) + "Rome,red,3,0\n"
	for header, names := range map[string][2]string{"town,colour,age,y\n": {"town", "colour"}, "": {"0", "1"}} {
		opt := dataset.Options{LabelColumn: "last", Content: strings.NewReader(header + rows)}
		table := testkit.Must(dataset.Read[float64](t.Context(), "towns.csv", opt))
		serveModel := func(data model.Data[float64]) string {
			data.Rows, data.Schema = table.Rows, table.Schema
			m, _, err := model.Train(t.Context(), data, model.Options{Settings: model.Settings{Anchors: 3}})
			testkit.NoError(t, err)
			return start(t, m)
		}
		classifier := serveModel(model.Data[float64]{Labels: table.Labels})
		regression := serveModel(model.Data[float64]{Targets: testkit.Must(table.Targets())})
		for body, want := range map[string][]word{
			`{"row": ["Oslo", "red", 0]}`: nil,
			`{"row": [" OSLO", null, 0]}`: nil, // another spelling, and a gap
			`{"row": ["Olso", "red", 1]}`: {{names[0], "Olso"}},
			`{"row": ["Rome", 7, 1]}`:     {{names[0], "Rome"}, {names[1], "7"}}, // one row is too few to learn a word from
		} {
			for _, got := range [][]word{
				post[prediction](t, classifier+"/predict", body, http.StatusOK).Unseen,
				post[estimate](t, regression+"/predict", body, http.StatusOK).Unseen,
				post[code](t, classifier+"/encode", body, http.StatusOK).Unseen,
			} {
				if !cmp.Equal(got, want) {
					t.Errorf("%s: got %q, want %q", body, got, want)
				}
			}
		}
	}
}
