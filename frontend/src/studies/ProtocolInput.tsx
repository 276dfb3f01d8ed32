import { FileInput, NativeSelect, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";

/** A protocol's text, typed or loaded from a file, as the form field "protocol". */
export function ProtocolInput({ initial }: { initial?: string }) {
  const builtIn = useQuery({ queryKey: ["protocols"], queryFn: () => answer(api.GET("/api/protocols")) }).data;
  const [typed, setSource] = useState(initial);
  const source = typed ?? builtIn?.breast ?? "";
  return (
    <>
      {initial === undefined && builtIn && (
        <NativeSelect
          label="Start from a built-in protocol"
          data={Object.entries(builtIn).map(([value, text]) => ({
            value,
            label: /name = "(.*)"/.exec(text)?.[1] ?? value,
          }))}
          onChange={({ target }) => setSource(builtIn[target.value])}
        />
      )}
      <FileInput
        label="Protocol file"
        placeholder="Choose a .toml file, or edit the text below"
        accept=".toml"
        onChange={(file) => void file?.text().then(setSource)}
      />
      <Textarea
        name="protocol"
        aria-label="Protocol text"
        rows={12}
        spellCheck={false}
        styles={{ input: { fontFamily: "monospace" } }}
        value={source}
        onChange={(event) => setSource(event.target.value)}
      />
    </>
  );
}
