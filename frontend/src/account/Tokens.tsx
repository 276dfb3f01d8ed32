import { Button, Checkbox, NumberInput, Table, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";
import { refresh } from "../api/queryClient";
import { usePerson } from "../session/session";
import { FormButton } from "../shared/Form";
import { moment } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { ShownOnce } from "../shared/ShownOnce";

export function Tokens() {
  const { is_site_admin } = usePerson();
  const [issued, setIssued] = useState("");
  const tokens = useQuery({ queryKey: ["tokens"], queryFn: () => answer(api.GET("/api/account/tokens")) });
  const revoke = useMutation({
    mutationFn: (token_id: number) => api.DELETE("/api/account/tokens/{token_id}", { params: { path: { token_id } } }),
    onSuccess: () => refresh("tokens").then(() => setIssued("")),
  });
  const add = (
    <FormButton
      title="New token"
      submitLabel="Make it"
      button={{ variant: "default" }}
      onSubmit={async ({ text }) => {
        const body = { name: text("name"), days: Number(text("days")), is_for_metrics: !!text("is_for_metrics") };
        setIssued((await answer(api.POST("/api/account/tokens", { body }))).token);
        await refresh("tokens");
      }}
    >
      <TextInput name="name" label="What is it for?" required maxLength={100} data-autofocus />
      <NumberInput name="days" label="Days until it expires" defaultValue={30} min={1} max={366} allowDecimal={false} />
      {is_site_admin && <Checkbox name="is_for_metrics" label="Only for Prometheus metrics" />}
    </FormButton>
  );
  return (
    <Section title="API tokens" actions={add}>
      {issued && <ShownOnce title="Copy it now. It is not shown again." secret={issued} />}
      <Loaded query={tokens}>
        {(all) =>
          all.length === 0 ? (
            <Text size="sm">With a token, a script can do all that you can in your studies.</Text>
          ) : (
            <Table
              data={{
                head: ["For", "Expires", "Last used", "Action"],
                body: all.map(({ id, name, is_for_metrics, expires_at, used_at }) => [
                  name + (is_for_metrics ? " (metrics only)" : ""),
                  moment(expires_at),
                  used_at ? moment(used_at) : "Never",
                  <Button size="compact-sm" variant="subtle" color="red" onClick={() => revoke.mutate(id)}>
                    Revoke
                  </Button>,
                ]),
              }}
            />
          )
        }
      </Loaded>
    </Section>
  );
}
