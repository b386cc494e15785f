package pinn

import (
	"github.com/stackpinn/stackpinn/internal/pinn/loss"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/stack"
)

// This file hands each step its part of the settings.

// shape returns the layers, with the inputs and the output of one equation.
func (s Settings) shape() network.Shape {
	return network.Shape{
		Form: network.Form(s.Form), Features: stack.Waves{{T: 1}, {X: 1}},
		BaseWidths: s.BaseWidths, BlockWidths: s.BlockWidths, Blocks: s.Blocks, Howard: s.Howard, Kinks: s.Kinks,
	}
}

// optimizer decides [Auto], for a valid shape.
func (s Settings) optimizer() Optimizer {
	// mostWeights is the largest network that it gives to Levenberg–Marquardt. An iteration
	// then costs about as much as a hundred steps of SOAP.
	const mostWeights = 2500
	switch {
	case s.Optimizer != Auto:
		return s.Optimizer
	case s.Form == Strong && s.shape().Build().Len() <= mostWeights:
		return LevenbergMarquardt
	}
	return SOAP
}

func (s Settings) usesGaussNewton() bool {
	return s.GaussNewton.Finish || s.optimizer() == LevenbergMarquardt
}

func (s Settings) ofLoss(classical *loss.Classical) loss.Settings {
	return loss.Settings{
		Shape: s.shape(), Start: s.Start, Seed: s.Seed, Threads: s.Threads,
		Viscosities: s.Viscosities, Lambda: s.Lambda, Entropy: s.Entropy, Background: s.Background,
		ShockViscosity: s.ShockViscosity, EndShare: s.EndShare, Confinement: s.Confinement,
		HoldBack: s.HoldBack, Clip: s.Clip,
		GaussNewton: s.optimizer() == LevenbergMarquardt,
		Classical:   classical,
	}
}

func (s Settings) ofTraining(o *loss.Objective) training.Settings {
	t := training.Settings{
		Method: training.Method(s.optimizer()),
		Steps:  s.Steps, Rate: s.Rate, FinalRate: s.FinalRate, StopEarly: s.StopEarly,
		CollocationPoints: s.PhysicsPoints, DataPoints: s.DataPoints, Adaptive: s.Adaptive,
		GaussNewton: training.GaussNewton(s.GaussNewton), LBFGS: s.LBFGS,
		Penalty: s.Penalty, Mixed: s.Mixed, Seed: s.Seed, Threads: s.Threads,
	}
	t.Beta1, t.Beta2 = o.Betas()
	if s.Lambda == 0 {
		t.CollocationPoints = 0
	}
	if t.Method == training.LevenbergMarquardt {
		t.Steps = min(s.Steps, s.GaussNewton.Iterations)
		t.GaussNewton.Iterations = t.Steps
	}
	return t
}
