package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestTeamDoesEachTaskOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 9} {
		counts := make([]int, 5)
		err := Lead(workers, func(team *Team) error {
			for range 1000 {
				if err := team.Do(len(counts), func(task int) error { counts[task]++; return nil }); err != nil {
					return err
				}
			}
			return team.Do(4, func(task int) error {
				if task%2 == 1 {
					return fmt.Errorf("task %d", task)
				}
				return nil
			})
		})
		if fmt.Sprint(err) != "task 1" || !slices.Equal(counts, slices.Repeat([]int{1000}, 5)) {
			t.Errorf("%d workers: counts %v, error %v", workers, counts, err)
		}
	}
}

func TestTeamBringsAPanicBack(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for bad := range 2 {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "broken") {
					t.Errorf("recovered %s", got)
				}
			}()
			var begun sync.WaitGroup // holds each member to one task
			begun.Add(2)
			_ = Lead(2, func(team *Team) error {
				return team.Do(2, func(task int) error {
					begun.Done()
					if begun.Wait(); task == bad {
						panic("broken")
					}
					return nil
				})
			})
		}()
	}
}
