import { Button } from "@mantine/core";
import { api } from "../api/client";
import { about, useAction, type Model } from "./models";

export function Discard({ model }: { model: Model }) {
  const action = useAction();
  const body = { is_discarded: !model.is_discarded };
  return (
    <Button
      variant="default"
      onClick={() => action.mutate(() => api.PUT("/api/models/{model_id}/discarded", { ...about(model), body }))}
    >
      {model.is_discarded ? "Bring it back" : "Discard"}
    </Button>
  );
}

export function TestEverywhere({ model }: { model: Model }) {
  const action = useAction();
  return (
    <Button
      variant="default"
      onClick={() => action.mutate(() => api.POST("/api/models/{model_id}/evaluations", { ...about(model), body: {} }))}
    >
      Test at every center
    </Button>
  );
}
