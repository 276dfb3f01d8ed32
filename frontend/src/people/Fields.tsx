import { TextInput } from "@mantine/core";

export function CenterFields() {
  return (
    <>
      <TextInput name="name" label="Name" required data-autofocus />
      <TextInput
        name="slug"
        label="Short name"
        description="Used in manifests, and to start each pseudonym."
        required
      />
    </>
  );
}

export function PersonFields() {
  return (
    <>
      <TextInput name="username" label="Username" required data-autofocus />
      <TextInput name="name" label="Full name" />
      <TextInput
        name="email"
        type="email"
        label="E-mail"
        description="For invitations and notifications, where the server is set up to send them."
      />
    </>
  );
}
