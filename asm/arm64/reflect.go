package main

func reflectRows() {
	p := double
	p.functionNamed("reflectRowsNEON", "reflectRows", "(a, v *T, rows, lenV, stride int, tau T)", "", func() {
		a, stride, tau := arg("a"), p.strideArg("stride"), p.splatArg("tau")
		eachHeight(arg("rows"), func(height int) {
			// The last addition of pairs leaves each sum in both elements.
			w := p.reduce(dot, []register{arg("v")}, takeRows(clone(a), stride, height), arg("lenV"), partsInRows)
			eachWith(p.mul, w, w, tau)
			v, rows := arg("v"), takeRows(a, stride, height)
			countDown(arg("lenV"), group/p.size, func() {
				vj := load(v, 0, group)
				for i, row := range rows {
					scope(func() {
						span := load(row, 0, group)
						eachWith(p.subProduct, span, vj, w[i])
						store(row, 0, group, span...)
					})
				}
				advance(group, rows...)
				advance(group, v)
			})
		})
	})
}
