"""The formulas behind each section of the page, as Markdown with LaTeX."""

FORMULAS = {
    "regrets": r"""
Let $R$ be a player's distance to any fixed move, $W$ bound its gradients, and $\eta$ be the step
that it really took. With $B=R^2/(2\eta_{\min}T)+\eta_{\max}W^2/2$, in expectation,

$\epsilon_\xi\le B,\qquad\epsilon_\lambda\le2B,\qquad\epsilon_\theta\le2B+2\sqrt2\,DW\sqrt\varphi.$

Theorem 11's corrected step, $\eta=R/(W\sqrt T)$, makes $B=RW/\sqrt T$. The steps of a KL divergence
are scaled to its own unit, which loosens $B$.
Here $\varphi\le(6dD^2/\pi m)^{1/3}$ is the share of gates that can flip. These replace the paper's
(23), which states no constants.
""",
    "bounds": r"""
The benchmark $\theta^*$ is the network of least loss that a search found among those whose
*surrogates* meet the constraint. The paper omits the hypothesis that one exists. With
$\epsilon=\epsilon_\theta+\epsilon_\xi+\epsilon_\lambda$ as measured, and bars for means over
checkpoints:

- Proposition 4, (12): $\bar r_0-r_0(\theta^*)\le\epsilon$
- Proposition 4, (13): $g(\bar r)\le(L+1)(2C+\epsilon)/\kappa$, with $C=1+2D$
- Sharpened: $g(\bar r)\le L_1\,(r_0(\theta^*)-\bar r_0+\epsilon)/\kappa$, where $L_1\ge1$ bounds
  the slope of $g$ in any one rate
- Theorem 11, (24): $\kappa LD^{3/2}\sqrt{\ln(1/\delta)/T}+\kappa D^{5/2}/m^{1/4}$, with
  $\delta=0.05$ and the unstated constant set to 1
- Theorem 11, (25): $LD^{3/2}\sqrt{\ln(1/\delta)/T}+LD^2/\kappa+D^{5/2}/m^{1/4}$, likewise
- Corrected: (12) and the sharpened bound, with the three regret bounds in place of $\epsilon$ and
  0 in place of $\bar r_0$
""",
    "certificate": r"""
A gap has two sides, so each group's rate enters once with each sign. For any score $y$ the two
surrogates add up to $(1+y)_++(1-y)_+-1\ge1$. With two groups and slack $\gamma$,

$g_1(\tilde r)+g_2(\tilde r)\ge2-2\gamma.$

Each price moves by $\eta$ times its sampled violation $v$, less the part $o$ that the cap cuts off.
Summing over $T$ steps,

$\bar v\le(\lambda^{T+1}-\lambda^1+\sum_t o^t)/(\eta T).$

The certificate adds this up over an inequality and its rates.
""",
    "online": r"""
With gradients of size at most $W$ and a mirror map of at most $M$:

- Lemma 5 as printed: $\eta=\sqrt{M/(WT)}$ gives a regret of at most $\tfrac32\sqrt{WM/T}$
- Corrected: $\eta=\sqrt{2M/T}/W$ gives $W\sqrt{2M/T}$
- Proposition 6, corrected, adds $8W\sqrt{M\ln(1/\delta)/T}$ for noise and $2\sqrt{2M}\,\|\beta\|$
  for bias
""",
    "terms": r"""
With $f_t$ the network's objective at step $t$, $y^0$ the linearization and $\theta^*$ the best
fixed network found, each term is a mean over checkpoints:

- (I) $f_t(y(\theta^t))-f_t(y^0(\theta^t))$
- (II) $f_t(y^0(\theta^t))-f_t(y^0(\theta^*))$
- (III) $f_t(y^0(\theta^*))-f_t(y(\theta^*))$
""",
}
