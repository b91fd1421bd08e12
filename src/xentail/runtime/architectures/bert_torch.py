"""The BERT sentence encoder in PyTorch."""

from torch import Tensor

from xentail.runtime.architectures.attention_torch import PackedBatch
from xentail.runtime.architectures.layers_torch import Encoder, Weights, create_parameter


class BertEncoder(Encoder):
    """Maps tokens to contextual states.

    Args:
        weights: The result of `BertSource.export_weights`.
    """

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        positions = weights["embeddings.position_embeddings.weight"]
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        self.position_embeddings = create_parameter(positions + first_segment)

    def forward(self, batch: PackedBatch) -> dict[str, Tensor]:
        """Return the `states` of the tokens in `batch`, [1, tokens, hidden_size]."""
        _, positions = batch.compute_positions()
        x = self.embedding_norm(self.embed_tokens(batch) + self.position_embeddings[positions])
        for layer in self.layers:
            x = layer(x, batch, self.attention)
        return {"states": x[None, : batch.token_count]}
