// Package scheme puts every coding scheme that Pang et al. compare behind one
// type, [Coder]. With dₘ = ‖x − vₘ‖², the code γ of a row x is:
//
//	LPCS, LPC  eq. 10; see package lpc
//	LGC        γₘ ∝ exp(−dₘ/σ²)                                       eq. 13
//	LSC        γₘ ∝ 1/(σ² + dₘ)                                       eq. 14
//	Inverse    γₘ ∝ 1/√dₘ, as in the original locally linear SVM
//	LLC        least ‖x − Vγ‖² + λΣ(γₘ·exp(dₘ/σ²))², with Σγ = 1       eq. 15
//	LCC        least ‖x − Vγ‖² + λΣ|γₘ|·dₘ                            eq. 16
//	GOCC, COCC γₘ ∝ x·vₘ/‖vₘ‖², with Σ|γ| = 1                         eq. 17
//	GRSC       least ‖x − Vγ‖² + λ·γᵀLγ + βΣ|γₘ|                      eq. 18
//
// LGC, LSC and Inverse sum to 1, over all the anchors or the nearest few. Over
// the nearest few, LLC takes its usual approximate form, whose penalty is
// λ·(Σdₘ)·‖γ‖².
//
// Every default follows the spacing of the anchors, so unless they all coincide,
// rescaling the data changes no code. For finite input a coder gives a finite code or an error.
//
// The package also finds anchors other than by plain k-means ([ClassAnchors],
// [SingularAnchors], [LearnAnchors]), measures any coder ([Diagnose]), and
// pools sets of codes ([MaxPool], [SumPool]).
package scheme
