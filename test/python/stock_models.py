"""Stock models from small configurations, without dropout, and padded batches."""

from collections.abc import Callable
from dataclasses import dataclass

import peft
import torch
import torch.nn.functional as F
import torchvision
import transformers as hf
from torch import nn

VOCABULARY = 67
SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
}
DECODER = SIZES | {"num_key_value_heads": 2, "pad_token_id": 0}


def padded(rows, length):
    """Tokens with zeros at their ends, and the mask. The first row is full."""
    lengths = torch.randint(2, length + 1, (rows, 1))
    lengths[0] = length
    mask = (torch.arange(length) < lengths).long()
    return torch.randint(1, VOCABULARY - 1, (rows, length)) * mask, mask


def labels_of(tokens, mask):
    return tokens.masked_fill(mask == 0, -100)


def text(rows, length):
    tokens, mask = padded(rows, length)
    return {
        "input_ids": tokens,
        "attention_mask": mask,
        "labels": labels_of(tokens, mask),
    }


def translation(rows, length):
    return text(rows, length) | {"labels": labels_of(*padded(rows, length - 2))}


def speech(rows, length):
    features = torch.randn(rows, 8, 20)
    features[1:, :, 14:] = 0
    return {"input_features": features, "labels": labels_of(*padded(rows, length))}


def pictures(rows, size=16):
    images = torch.randn(rows, 3, size, size)
    images[1:, :, :, size - 4 :] = 0
    return images


def images(rows, _length, size=16):
    return {"pixel_values": pictures(rows, size), "labels": torch.randint(5, (rows,))}


def captions(rows, length):
    tokens, mask = padded(rows, length)
    tokens[torch.arange(rows), mask.sum(1) - 1] = VOCABULARY - 1
    inputs = {"input_ids": tokens, "attention_mask": mask}
    return inputs | {"pixel_values": pictures(rows), "return_loss": True}


def segments(rows, _length):
    return {"pixel_values": pictures(rows), "labels": torch.randint(3, (rows, 16, 16))}


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.down, self.middle = self.block(3, 4), self.block(4, 8)
        self.up = nn.ConvTranspose2d(8, 4, 2, stride=2)
        self.join, self.head = self.block(8, 4), nn.Conv2d(4, 3, 1)

    @staticmethod
    def block(before, after):
        convolution = nn.Conv2d(before, after, 3, padding=1)
        return nn.Sequential(convolution, nn.GroupNorm(2, after), nn.SiLU())

    def forward(self, pixel_values, labels):
        skip = self.down(pixel_values)
        low = self.up(self.middle(F.max_pool2d(skip, 2)))
        return F.cross_entropy(self.head(self.join(torch.cat([skip, low], 1))), labels)


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, 8, padding_idx=0)
        self.lstm = nn.LSTM(8, 12, batch_first=True)
        self.head = nn.Linear(12, VOCABULARY)

    def forward(self, input_ids, attention_mask, labels):
        scores = self.head(self.lstm(self.embedding(input_ids))[0])
        return F.cross_entropy(scores.flatten(0, 1), labels.flatten())


class BagOfWords(nn.Module):
    def __init__(self):
        super().__init__()
        self.bag = nn.EmbeddingBag(VOCABULARY, 8, padding_idx=0)
        self.head = nn.Linear(8, VOCABULARY)

    def forward(self, input_ids, attention_mask, labels):
        return F.cross_entropy(self.head(self.bag(input_ids)), labels[:, 0])


class Classifier(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, pixel_values, labels):
        return F.cross_entropy(self.network(pixel_values), labels)


def llama(**options):
    return hf.LlamaForCausalLM(hf.LlamaConfig(**DECODER | options))


def gpt2(dropout=0.0, **options):
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 4, "n_positions": 64}
    rates = dict.fromkeys(["resid_pdrop", "embd_pdrop", "attn_pdrop"], dropout)
    ends = {"vocab_size": VOCABULARY, "bos_token_id": 1, "eos_token_id": 1}
    return hf.GPT2LMHeadModel(hf.GPT2Config(**sizes | rates | ends | options))


def t5():
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 1, "num_heads": 4}
    config = hf.T5Config(
        vocab_size=VOCABULARY, dropout_rate=0.0, decoder_start_token_id=0, **sizes
    )
    return hf.T5ForConditionalGeneration(config)


def whisper():
    halves = {"layers": 1, "attention_heads": 4, "ffn_dim": 48}
    options = {
        f"{half}_{name}": size
        for half in ("encoder", "decoder")
        for name, size in halves.items()
    }
    tokens = ["pad", "bos", "eos", "decoder_start"]
    options |= {f"{token}_token_id": 0 for token in tokens}
    options |= {"max_source_positions": 10, "max_target_positions": 32}
    config = hf.WhisperConfig(
        vocab_size=VOCABULARY, num_mel_bins=8, d_model=32, **options
    )
    return hf.WhisperForConditionalGeneration(config)


def clip():
    ends = {"bos_token_id": 1, "eos_token_id": VOCABULARY - 1}
    vision = SIZES | {"image_size": 16, "patch_size": 8}
    config = hf.CLIPConfig(
        text_config=SIZES | ends, vision_config=vision, projection_dim=16
    )
    return hf.CLIPModel(config)


def bert():
    rates = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    return hf.BertForMaskedLM(hf.BertConfig(**SIZES | rates))


def vit():
    config = hf.ViTConfig(image_size=16, patch_size=8, num_labels=5, **SIZES)
    return hf.ViTForImageClassification(config)


def swin():
    config = hf.SwinConfig(
        image_size=16,
        patch_size=2,
        embed_dim=8,
        depths=[2, 1],
        num_heads=[2, 2],
        window_size=4,
        drop_path_rate=0.0,
        num_labels=5,
    )
    return hf.SwinForImageClassification(config)


def convnext():
    sizes = {"num_stages": 2, "hidden_sizes": [8, 16], "depths": [1, 1]}
    config = hf.ConvNextConfig(layer_scale_init_value=0.5, num_labels=5, **sizes)
    return hf.ConvNextForImageClassification(config)


def efficientnet():
    block = torchvision.models.efficientnet.MBConvConfig
    blocks = [block(1, 3, 1, 8, 8, 1), block(2, 5, 2, 8, 16, 1)]
    network = torchvision.models.EfficientNet(
        blocks, 0.0, stochastic_depth_prob=0.0, num_classes=5, last_channel=16
    )
    return Classifier(network)


def lora():
    config = peft.LoraConfig(
        r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False
    )
    return peft.get_peft_model(llama(), config)


@dataclass
class Stock:
    build: Callable
    # From the rows and the length.
    batch: Callable
    # Whether its loss lets the batch be split.
    splits: bool = True


STOCK = {
    "llama": Stock(lambda: llama(tie_word_embeddings=True), text),
    "qwen": Stock(
        lambda: hf.Qwen3ForCausalLM(hf.Qwen3Config(head_dim=8, **DECODER)), text
    ),
    "gpt2": Stock(gpt2, text),
    "t5": Stock(t5, translation),
    "whisper": Stock(whisper, speech),
    "clip": Stock(clip, captions, splits=False),
    "bert": Stock(bert, text),
    "mixtral": Stock(
        lambda: hf.MixtralForCausalLM(hf.MixtralConfig(num_local_experts=4, **DECODER)),
        text,
    ),
    "vit": Stock(vit, images),
    "swin": Stock(swin, images),
    "convnext": Stock(convnext, images),
    "efficientnet": Stock(efficientnet, images),
    "unet": Stock(UNet, segments),
    "lstm": Stock(Tagger, text),
    "lora": Stock(lora, text),
    "embedding_bag": Stock(BagOfWords, text),
}
