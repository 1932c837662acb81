"""Synthetic classes, written from the mathematics without sight of the judge. Model-labelled."""

RIGHT = {
    "three embeddings, course sampler": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        log_e = torch.log(-torch.expm1(-self.k * self.p))
        v = self.embed(center_words)
        pos = (v * self.out(target_words)).sum(1) + self.bias(target_words)[:, 0]
        neg = v @ self.out(noise).T + self.bias(noise).T
        pos, neg = pos - log_e[target_words], neg - log_e[noise]
        return -(F.logsigmoid(pos) + F.logsigmoid(-neg).sum(1)).mean()
""",
    "own noise per pair, bmm": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        n = len(center_words)
        noise = torch.multinomial(self.p, n * self.k, replacement=True).view(n, self.k)
        ids = torch.cat([target_words[:, None], noise], 1)
        s = torch.bmm(self.out(ids), self.embed(center_words).unsqueeze(2)) + self.bias(ids)
        z = s.squeeze(2) - (self.k * self.p[ids]).log()
        labels = torch.zeros_like(z)
        labels[:, 0] = 1
        return F.binary_cross_entropy_with_logits(z, labels, reduction="sum") / n
""",
    "numpy generator, softplus": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist
        p = noise_dist.double().numpy()
        self.probs = p / p.sum()
        self.rng = np.random.default_rng()

    def forward(self, center_words, target_words):
        noise = torch.from_numpy(self.rng.choice(len(self.probs), self.k, p=self.probs))
        v, t = self.V[center_words], target_words
        pos = torch.einsum("bd,bd->b", v, self.U[t]) + self.b[t] - torch.log(self.k * self.p[t])
        neg = torch.einsum("bd,kd->bk", v, self.U[noise]) + self.b[noise]
        neg = neg - torch.log(self.k * self.p[noise])
        return F.softplus(-pos).mean() + F.softplus(neg).sum(1).mean()
""",
    "random.choices, logaddexp posteriors": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist
        self.cum = np.cumsum(noise_dist.double().numpy()).tolist()

    def forward(self, center_words, target_words):
        noise = random.choices(range(len(self.cum)), cum_weights=self.cum, k=self.k)
        v, t = self.V[center_words], target_words
        s_t, s_n = (v * self.U[t]).sum(-1) + self.b[t], v @ self.U[noise].t() + self.b[noise]
        e_t, e_n = self.p[t].log() + math.log(self.k), self.p[noise].log() + math.log(self.k)
        log_data = s_t - torch.logaddexp(s_t, e_t)
        log_noise = e_n - torch.logaddexp(s_n, e_n)
        return -(log_data.sum() + log_noise.sum()) / len(t)
""",
    "alias table helper module": """
class Alias(nn.Module):
    def __init__(self, p):
        super().__init__()
        q = (p.double() / p.double().sum() * len(p)).tolist()
        other = list(range(len(q)))
        small, large = [i for i in other if q[i] < 1], [i for i in other if q[i] >= 1]
        while small and large:
            s, g = small.pop(), large.pop()
            other[s] = g
            q[g] -= 1 - q[s]
            (small if q[g] < 1 else large).append(g)
        self.register_buffer("keep", torch.tensor(q))
        self.register_buffer("other", torch.tensor(other))

    def forward(self, n):
        i = torch.randint(len(self.keep), (n,))
        return torch.where(torch.rand(n) < self.keep[i], i, self.other[i])


class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.decoder = nn.Linear(embed_size, vocabulary_size)
        nn.init.normal_(self.embed.weight, std=0.05)
        nn.init.normal_(self.decoder.weight, std=0.05)
        nn.init.zeros_(self.decoder.bias)
        self.k = num_sampled
        self.register_buffer("p", noise_dist.clone())
        self.sampler = Alias(noise_dist)

    def forward(self, center_words, target_words):
        noise, t = self.sampler(self.k), target_words
        v, u = self.embed(center_words), self.decoder.weight
        shift = self.decoder.bias - torch.log(self.k * self.p)
        pos = (v * u[t]).sum(1) + shift[t]
        neg = F.linear(v, u[noise], shift[noise])
        return (F.softplus(-pos) + F.softplus(neg).sum(1)).mean()
""",
    "full logits then gather": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.decoder = nn.Linear(embed_size, vocabulary_size)
        nn.init.normal_(self.embed.weight, std=0.05)
        nn.init.normal_(self.decoder.weight, std=0.05)
        nn.init.zeros_(self.decoder.bias)
        self.k = num_sampled
        self.register_buffer("p", noise_dist.clone())

    def forward(self, center_words, target_words):
        z = self.decoder(self.embed(center_words)) - torch.log(self.k * self.p)
        noise = torch.multinomial(self.p, self.k, True)
        pos = z.gather(1, target_words.view(-1, 1))
        return -F.logsigmoid(torch.cat([pos, -z[:, noise]], 1)).sum(1).mean()
""",
    "Gumbel top-k, distinct": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist

    def forward(self, center_words, target_words):
        gumbel = -torch.empty_like(self.p).exponential_().log()
        noise = (self.p.log() + gumbel).topk(self.k).indices
        shift = self.b - (-torch.expm1(-self.k * self.p)).log()
        v = F.embedding(center_words, self.V)
        pos = torch.linalg.vecdot(v, F.embedding(target_words, self.U)) + shift[target_words]
        neg = torch.addmm(shift[noise], v, self.U.index_select(0, noise).T)
        return -F.logsigmoid(pos).mean() - self.k * F.logsigmoid(-neg).mean()
""",
    "bias as last column, inverse cdf": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.Ub = nn.Parameter(F.pad(0.02 * torch.randn(vocabulary_size, embed_size), (0, 1)))
        self.k = num_sampled
        self.register_buffer("cdf", noise_dist.cumsum(0))
        self.register_buffer("log_e", (num_sampled * noise_dist).log())

    def forward(self, center_words, target_words):
        noise = torch.searchsorted(self.cdf, torch.rand(self.k)).clamp(max=len(self.cdf) - 1)
        v = F.pad(self.V[center_words], (0, 1), value=1.0)
        pos = (v * self.Ub[target_words]).sum(1) - self.log_e[target_words]
        neg = v @ self.Ub[noise].T - self.log_e[noise]
        return (F.softplus(-pos).sum() + F.softplus(neg).sum()) / len(v)
""",
    "output matrix stored transposed, Categorical": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(torch.empty(vocabulary_size, embed_size).uniform_(-0.05, 0.05))
        self.W = nn.Parameter(torch.empty(embed_size, vocabulary_size).uniform_(-0.05, 0.05))
        self.b = nn.Parameter(torch.zeros(1, vocabulary_size))
        self.k = num_sampled
        self.dist = torch.distributions.Categorical(probs=noise_dist)

    def forward(self, center_words, target_words):
        noise, t, v = self.dist.sample((self.k,)), target_words, self.V[center_words]
        pos = (v * self.W[:, t].T).sum(1) + self.b[0, t] - self.dist.log_prob(t)
        neg = v @ self.W[:, noise] + self.b[:, noise] - self.dist.log_prob(noise)
        log_k = math.log(self.k)
        return -(F.logsigmoid(pos - log_k) + F.logsigmoid(log_k - neg).sum(1)).mean()
""",
    "repeats merged and weighted by count": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist

    def forward(self, center_words, target_words):
        noise, count = torch.multinomial(self.p, self.k, True).unique(return_counts=True)
        v, shift = self.V[center_words], self.b - (self.k * self.p).log()
        pos = (v * self.U[target_words]).sum(1) + shift[target_words]
        neg = v @ self.U[noise].T + shift[noise]
        return (F.softplus(-pos) + (F.softplus(neg) * count).sum(1)).mean()
""",
    "two-class cross entropy": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        n = len(center_words)
        noise = torch.multinomial(self.p, self.k, replacement=True)
        v, t = self.embed(center_words), target_words
        pos = (v * self.out(t)).sum(1, keepdim=True) + self.bias(t)
        s = torch.cat([pos, v @ self.out(noise).T + self.bias(noise).T], 1)
        log_e = (self.k * self.p[torch.cat([t[:, None], noise.expand(n, -1)], 1)]).log()
        label = torch.zeros(n, self.k + 1, dtype=torch.long)
        label[:, 0] = 1
        return F.cross_entropy(torch.stack([log_e, s], 1), label, reduction="sum") / n
""",
    "criterion module, bias starts at log P": """
class NCELoss(nn.Module):
    def __init__(self, n, d, k, p):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(n, d) * 0.01)
        self.bias = nn.Parameter(p.log())
        self.k, self.p = k, p

    def forward(self, h, t):
        noise = w2vlab.draw_noise(self.p, self.k)
        shift = self.bias - torch.log(-torch.expm1(-self.k * self.p))
        pos = (h * self.weight[t]).sum(1) + shift[t]
        return F.softplus(-pos) + F.softplus(h @ self.weight[noise].T + shift[noise]).sum(1)


class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.criterion = NCELoss(vocabulary_size, embed_size, num_sampled, noise_dist)
        self.encoder = nn.Sequential(nn.Embedding(vocabulary_size, embed_size))
        nn.init.uniform_(self.encoder[0].weight, -0.05, 0.05)

    def forward(self, center_words, target_words):
        return self.criterion(self.encoder(center_words), target_words).mean()
""",
    "sparse gradients, zero output start": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.tables = nn.ModuleDict({
            name: nn.Embedding.from_pretrained(w, freeze=False, sparse=True) for name, w in [
                ("v", (torch.rand(vocabulary_size, embed_size) - 0.5) / embed_size),
                ("u", torch.zeros(vocabulary_size, embed_size)),
                ("b", torch.zeros(vocabulary_size, 1))]})
        self.k, self.p = num_sampled, noise_dist

    def forward(self, center_words, target_words):
        n = len(center_words)
        ids = torch.cat([target_words, w2vlab.draw_noise(self.p, self.k)])
        v, u = self.tables["v"](center_words), self.tables["u"](ids)
        shift = self.tables["b"](ids).view(-1) - (-torch.expm1(-self.k * self.p[ids])).log()
        pos, neg = (v * u[:n]).sum(1) + shift[:n], v @ u[n:].T + shift[n:]
        return -(F.logsigmoid(pos).sum() + F.logsigmoid(-neg).sum()) / n
""",
    "pool of noise, refilled when used up": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist
        self.pool = torch.empty(0, dtype=torch.long)

    def forward(self, center_words, target_words):
        if len(self.pool) < self.k:
            self.pool = torch.multinomial(self.p, 100 * self.k, replacement=True)
        noise, self.pool = self.pool[:self.k], self.pool[self.k:]
        v, shift = self.V[center_words], self.b - torch.log(self.p * self.k)
        pos = (v * self.U[target_words]).sum(1) + shift[target_words]
        neg = v @ self.U[noise].T + shift[noise]
        return -torch.mean(F.logsigmoid(pos) + F.logsigmoid(-neg).sum(1))
""",
    "hand-written stable softplus, float64 loss": """
def softplus(x):
    return (x + x.abs()) / 2 + torch.log1p(torch.exp(-x.abs()))


class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist

    def forward(self, center_words, target_words):
        noise = torch.multinomial(self.p, self.k, replacement=False)
        v = self.V[center_words].double()
        shift = self.b.double() - torch.log(1 - torch.exp(-self.k * self.p.double()))
        pos = (v * self.U[target_words].double()).sum(1) + shift[target_words]
        neg = v @ self.U[noise].double().T + shift[noise]
        return (softplus(-pos) + softplus(neg).sum(1)).mean()
""",
    "one table holds both matrices": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.table = nn.Embedding(2 * vocabulary_size, embed_size)
        nn.init.trunc_normal_(self.table.weight, std=0.02, a=-0.04, b=0.04)
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.n, self.k, self.p = vocabulary_size, num_sampled, noise_dist

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        ids = torch.cat([center_words, target_words + self.n, noise + self.n])
        v, u_t, u_n = self.table(ids).split([len(center_words), len(target_words), self.k])
        shift = self.b - torch.log(-torch.expm1(-self.k * self.p))
        pos, neg = (v * u_t).sum(1) + shift[target_words], v @ u_n.T + shift[noise]
        return F.softplus(-pos).mean() + F.softplus(neg).mean(0).sum()
""",
    "loop over noise words": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        v, shift = self.V[center_words], self.b - torch.log(-torch.expm1(-self.k * self.p))
        loss = -F.logsigmoid((v * self.U[target_words]).sum(1) + shift[target_words])
        for u, c in zip(self.U[noise], shift[noise]):
            loss = loss - F.logsigmoid(-(v @ u + c))
        return loss.mean()
""",
    "systematic sampling, E = kP": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist
        self.cdf = noise_dist.double().cumsum(0)

    def forward(self, center_words, target_words):
        points = (torch.arange(self.k).double() + random.random()) / self.k
        noise = torch.bucketize(points * self.cdf[-1], self.cdf)
        v, shift = self.V[center_words], self.b - torch.log(self.k * self.p)
        pos = (v * self.U[target_words]).sum(1) + shift[target_words]
        neg = v @ self.U[noise].T + shift[noise]
        return (F.softplus(-pos) + F.softplus(neg).sum(1)).mean()
""",
    "draw until k distinct, logaddexp": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.decoder = nn.Linear(embed_size, vocabulary_size)
        nn.init.normal_(self.embed.weight, std=0.05)
        nn.init.normal_(self.decoder.weight, std=0.05)
        nn.init.zeros_(self.decoder.bias)
        self.k = num_sampled
        self.register_buffer("p", noise_dist.clone())

    def forward(self, center_words, target_words):
        seen = {}
        while len(seen) < self.k:
            seen.update(dict.fromkeys(torch.multinomial(self.p, self.k, True).tolist()))
        noise = torch.tensor(list(seen)[:self.k])
        v, u, t = self.embed(center_words), self.decoder.weight, target_words
        shift = self.decoder.bias - torch.log(-torch.expm1(-self.k * self.p))
        z = torch.cat([((v * u[t]).sum(1) + shift[t])[:, None], v @ u[noise].T + shift[noise]], 1)
        sign = torch.tensor([1.0] + [-1.0] * self.k)
        return torch.logaddexp(torch.zeros_like(z), -sign * z).sum(1).mean()
""",
    "one score matrix, diagonal targets": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.decoder = nn.Linear(embed_size, vocabulary_size)
        nn.init.normal_(self.embed.weight, std=0.05)
        nn.init.normal_(self.decoder.weight, std=0.05)
        nn.init.zeros_(self.decoder.bias)
        self.k = num_sampled
        self.register_buffer("p", noise_dist.clone())
        self.bce = nn.BCEWithLogitsLoss(reduction="none")

    def forward(self, center_words, target_words):
        n = len(center_words)
        p = self.p.double().cpu().numpy()
        noise = np.random.choice(len(p), self.k, replace=False, p=p / p.sum())
        ids = torch.cat([target_words, torch.as_tensor(noise)])
        z = F.linear(self.embed(center_words), self.decoder.weight[ids], self.decoder.bias[ids])
        z = z - torch.log(-torch.expm1(-self.k * self.p[ids]))
        pos, neg = z.diagonal(), z[:, n:]
        loss = self.bce(pos, torch.ones_like(pos)) + self.bce(neg, torch.zeros_like(neg)).sum(1)
        return loss.mean()
""",
    "private torch generator, logit helper": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)
        self.gen = torch.Generator().manual_seed(1234)

    def forward(self, center_words, target_words):
        noise = torch.multinomial(self.p, self.k, replacement=True, generator=self.gen)
        v = self.embed(center_words)[:, None, :]
        pos, neg = self.logit(v, target_words[:, None]), self.logit(v, noise[None, :])
        return (F.softplus(pos).sum() - pos.sum() + F.softplus(neg).sum()) / len(v)

    def logit(self, v, ids):
        s = (v * self.out(ids)).sum(-1) + self.bias(ids).squeeze(-1)
        return s - torch.log(self.k * self.p[ids])
""",
    "eight noise groups, Bernoulli log_prob": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist

    def forward(self, center_words, target_words):
        n = len(center_words)
        draws = torch.multinomial(self.p, self.k * 8, replacement=True).view(8, self.k)
        noise = draws[torch.arange(n) % 8]
        ids = torch.cat([noise, target_words.unsqueeze(1)], 1)
        z = torch.einsum("bd,bkd->bk", self.V[center_words], F.embedding(ids, self.U))
        z = z + self.b[ids] - torch.log(self.k * self.p[ids])
        is_data = F.one_hot(torch.full((n,), self.k), self.k + 1).to(z.dtype)
        return -torch.distributions.Bernoulli(logits=z).log_prob(is_data).sum(1).mean()
""",
}

WRONG = {
    "target not corrected": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        log_e = torch.log(-torch.expm1(-self.k * self.p))
        v = self.embed(center_words)
        pos = (v * self.out(target_words)).sum(1) + self.bias(target_words)[:, 0]
        neg = v @ self.out(noise).T + self.bias(noise).T
        pos, neg = pos, neg - log_e[noise]
        return -(F.logsigmoid(pos) + F.logsigmoid(-neg).sum(1)).mean()
""",
    "target bias broadcasts to batch x batch": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        log_e = torch.log(-torch.expm1(-self.k * self.p))
        v = self.embed(center_words)
        pos = (v * self.out(target_words)).sum(1) + self.bias(target_words)
        neg = v @ self.out(noise).T + self.bias(noise).T
        pos, neg = pos - log_e[target_words], neg - log_e[noise]
        return -(F.logsigmoid(pos) + F.logsigmoid(-neg).sum(1)).mean()
""",
    "padding_idx=0 freezes UNK": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size, padding_idx=0)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        log_e = torch.log(-torch.expm1(-self.k * self.p))
        v = self.embed(center_words)
        pos = (v * self.out(target_words)).sum(1) + self.bias(target_words)[:, 0]
        neg = v @ self.out(noise).T + self.bias(noise).T
        pos, neg = pos - log_e[target_words], neg - log_e[noise]
        return -(F.logsigmoid(pos) + F.logsigmoid(-neg).sum(1)).mean()
""",
    "noise rows from the input matrix": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        log_e = torch.log(-torch.expm1(-self.k * self.p))
        v = self.embed(center_words)
        pos = (v * self.out(target_words)).sum(1) + self.bias(target_words)[:, 0]
        neg = v @ self.embed(noise).T + self.bias(noise).T
        pos, neg = pos - log_e[target_words], neg - log_e[noise]
        return -(F.logsigmoid(pos) + F.logsigmoid(-neg).sum(1)).mean()
""",
    "BCE averaged over all k+1 terms": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        n = len(center_words)
        noise = torch.multinomial(self.p, n * self.k, replacement=True).view(n, self.k)
        ids = torch.cat([target_words[:, None], noise], 1)
        s = torch.bmm(self.out(ids), self.embed(center_words).unsqueeze(2)) + self.bias(ids)
        z = s.squeeze(2) - (self.k * self.p[ids]).log()
        labels = torch.zeros_like(z)
        labels[:, 0] = 1
        return F.binary_cross_entropy_with_logits(z, labels)
""",
    "3/4 power applied again": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        noise_dist = noise_dist ** 0.75 / (noise_dist ** 0.75).sum()
        self.p = noise_dist
        p = noise_dist.double().numpy()
        self.probs = p / p.sum()
        self.rng = np.random.default_rng()

    def forward(self, center_words, target_words):
        noise = torch.from_numpy(self.rng.choice(len(self.probs), self.k, p=self.probs))
        v, t = self.V[center_words], target_words
        pos = torch.einsum("bd,bd->b", v, self.U[t]) + self.b[t] - torch.log(self.k * self.p[t])
        neg = torch.einsum("bd,kd->bk", v, self.U[noise]) + self.b[noise]
        neg = neg - torch.log(self.k * self.p[noise])
        return F.softplus(-pos).mean() + F.softplus(neg).sum(1).mean()
""",
    "generator reseeded every forward": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.out = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Embedding(vocabulary_size, 1)
        nn.init.uniform_(self.embed.weight, -0.5 / embed_size, 0.5 / embed_size)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.zeros_(self.bias.weight)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)
        self.gen = torch.Generator().manual_seed(1234)

    def forward(self, center_words, target_words):
        self.gen.manual_seed(1234)
        noise = torch.multinomial(self.p, self.k, replacement=True, generator=self.gen)
        v = self.embed(center_words)[:, None, :]
        pos, neg = self.logit(v, target_words[:, None]), self.logit(v, noise[None, :])
        return (F.softplus(pos).sum() - pos.sum() + F.softplus(neg).sum()) / len(v)

    def logit(self, v, ids):
        s = (v * self.out(ids)).sum(-1) + self.bias(ids).squeeze(-1)
        return s - torch.log(self.k * self.p[ids])
""",
    "multinomial left distinct, corrected by kP": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.decoder = nn.Linear(embed_size, vocabulary_size)
        nn.init.normal_(self.embed.weight, std=0.05)
        nn.init.normal_(self.decoder.weight, std=0.05)
        nn.init.zeros_(self.decoder.bias)
        self.k = num_sampled
        self.register_buffer("p", noise_dist.clone())

    def forward(self, center_words, target_words):
        z = self.decoder(self.embed(center_words)) - torch.log(self.k * self.p)
        noise = torch.multinomial(self.p, self.k)
        pos = z.gather(1, target_words.view(-1, 1))
        return -F.logsigmoid(torch.cat([pos, -z[:, noise]], 1)).sum(1).mean()
""",
    "k missing from the correction": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.Ub = nn.Parameter(F.pad(0.02 * torch.randn(vocabulary_size, embed_size), (0, 1)))
        self.k = num_sampled
        self.register_buffer("cdf", noise_dist.cumsum(0))
        self.register_buffer("log_e", noise_dist.log())

    def forward(self, center_words, target_words):
        noise = torch.searchsorted(self.cdf, torch.rand(self.k)).clamp(max=len(self.cdf) - 1)
        v = F.pad(self.V[center_words], (0, 1), value=1.0)
        pos = (v * self.Ub[target_words]).sum(1) - self.log_e[target_words]
        neg = v @ self.Ub[noise].T - self.log_e[noise]
        return (F.softplus(-pos).sum() + F.softplus(neg).sum()) / len(v)
""",
    "probabilities passed as logits": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(torch.empty(vocabulary_size, embed_size).uniform_(-0.05, 0.05))
        self.W = nn.Parameter(torch.empty(embed_size, vocabulary_size).uniform_(-0.05, 0.05))
        self.b = nn.Parameter(torch.zeros(1, vocabulary_size))
        self.k = num_sampled
        self.dist = torch.distributions.Categorical(logits=noise_dist)

    def forward(self, center_words, target_words):
        noise, t, v = self.dist.sample((self.k,)), target_words, self.V[center_words]
        pos = (v * self.W[:, t].T).sum(1) + self.b[0, t] - self.dist.log_prob(t)
        neg = v @ self.W[:, noise] + self.b[:, noise] - self.dist.log_prob(noise)
        log_k = math.log(self.k)
        return -(F.logsigmoid(pos - log_k) + F.logsigmoid(log_k - neg).sum(1)).mean()
""",
    "log of sigmoid plus epsilon": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist
        self.pool = torch.empty(0, dtype=torch.long)

    def forward(self, center_words, target_words):
        if len(self.pool) < self.k:
            self.pool = torch.multinomial(self.p, 100 * self.k, replacement=True)
        noise, self.pool = self.pool[:self.k], self.pool[self.k:]
        v, shift = self.V[center_words], self.b - torch.log(self.p * self.k)
        pos = (v * self.U[target_words]).sum(1) + shift[target_words]
        neg = v @ self.U[noise].T + shift[noise]
        good, bad = torch.log(pos.sigmoid() + 1e-10), torch.log((-neg).sigmoid() + 1e-10)
        return -torch.mean(good + bad.sum(1))
""",
    "noise scores summed inside the sigmoid": """
class Alias(nn.Module):
    def __init__(self, p):
        super().__init__()
        q = (p.double() / p.double().sum() * len(p)).tolist()
        other = list(range(len(q)))
        small, large = [i for i in other if q[i] < 1], [i for i in other if q[i] >= 1]
        while small and large:
            s, g = small.pop(), large.pop()
            other[s] = g
            q[g] -= 1 - q[s]
            (small if q[g] < 1 else large).append(g)
        self.register_buffer("keep", torch.tensor(q))
        self.register_buffer("other", torch.tensor(other))

    def forward(self, n):
        i = torch.randint(len(self.keep), (n,))
        return torch.where(torch.rand(n) < self.keep[i], i, self.other[i])


class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.embed = nn.Embedding(vocabulary_size, embed_size)
        self.decoder = nn.Linear(embed_size, vocabulary_size)
        nn.init.normal_(self.embed.weight, std=0.05)
        nn.init.normal_(self.decoder.weight, std=0.05)
        nn.init.zeros_(self.decoder.bias)
        self.k = num_sampled
        self.register_buffer("p", noise_dist.clone())
        self.sampler = Alias(noise_dist)

    def forward(self, center_words, target_words):
        noise, t = self.sampler(self.k), target_words
        v, u = self.embed(center_words), self.decoder.weight
        shift = self.decoder.bias - torch.log(self.k * self.p)
        pos = (v * u[t]).sum(1) + shift[t]
        neg = F.linear(v, u[noise], shift[noise])
        return (F.softplus(-pos) + F.softplus(neg.sum(1))).mean()
""",
    "bias is a plain tensor, never trained": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.table = nn.Embedding(2 * vocabulary_size, embed_size)
        nn.init.trunc_normal_(self.table.weight, std=0.02, a=-0.04, b=0.04)
        self.b = torch.zeros(vocabulary_size)
        self.n, self.k, self.p = vocabulary_size, num_sampled, noise_dist

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        ids = torch.cat([center_words, target_words + self.n, noise + self.n])
        v, u_t, u_n = self.table(ids).split([len(center_words), len(target_words), self.k])
        shift = self.b - torch.log(-torch.expm1(-self.k * self.p))
        pos, neg = (v * u_t).sum(1) + shift[target_words], v @ u_n.T + shift[noise]
        return F.softplus(-pos).mean() + F.softplus(neg).mean(0).sum()
""",
    "noise rows detached": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.V = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.U = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.p = noise_dist

    def forward(self, center_words, target_words):
        gumbel = -torch.empty_like(self.p).exponential_().log()
        noise = (self.p.log() + gumbel).topk(self.k).indices
        shift = self.b - (-torch.expm1(-self.k * self.p)).log()
        v = F.embedding(center_words, self.V)
        pos = torch.linalg.vecdot(v, F.embedding(target_words, self.U)) + shift[target_words]
        neg = torch.addmm(shift[noise], v, self.U.data.index_select(0, noise).T)
        return -F.logsigmoid(pos).mean() - self.k * F.logsigmoid(-neg).mean()
""",
    "correction added, not subtracted": """
class NCELoss(nn.Module):
    def __init__(self, n, d, k, p):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(n, d) * 0.01)
        self.bias = nn.Parameter(p.log())
        self.k, self.p = k, p

    def forward(self, h, t):
        noise = w2vlab.draw_noise(self.p, self.k)
        shift = self.bias + torch.log(-torch.expm1(-self.k * self.p))
        pos = (h * self.weight[t]).sum(1) + shift[t]
        return F.softplus(-pos) + F.softplus(h @ self.weight[noise].T + shift[noise]).sum(1)


class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.criterion = NCELoss(vocabulary_size, embed_size, num_sampled, noise_dist)
        self.encoder = nn.Sequential(nn.Embedding(vocabulary_size, embed_size))
        nn.init.uniform_(self.encoder[0].weight, -0.05, 0.05)

    def forward(self, center_words, target_words):
        return self.criterion(self.encoder(center_words), target_words).mean()
""",
    "view used in place of transpose": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.table = nn.Embedding(2 * vocabulary_size, embed_size)
        nn.init.trunc_normal_(self.table.weight, std=0.02, a=-0.04, b=0.04)
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.n, self.k, self.p = vocabulary_size, num_sampled, noise_dist

    def forward(self, center_words, target_words):
        noise = w2vlab.draw_noise(self.p, self.k)
        ids = torch.cat([center_words, target_words + self.n, noise + self.n])
        v, u_t, u_n = self.table(ids).split([len(center_words), len(target_words), self.k])
        shift = self.b - torch.log(-torch.expm1(-self.k * self.p))
        pos, neg = (v * u_t).sum(1) + shift[target_words], v @ u_n.view(-1, self.k) + shift[noise]
        return F.softplus(-pos).mean() + F.softplus(neg).mean(0).sum()
""",
}
