// A form whose fields are parameters of the address.
import { go, hrefWith, route } from "../route.js"

export interface Filter {
  readonly name: string
  readonly label: string
  readonly isSwitch?: true
  readonly choices?: ReadonlyArray<string>
}

const Field = ({ name, label, isSwitch, choices }: Filter) => {
  const value = route.value.params[name]
  if (isSwitch) {
    return (
      <label class="check">
        <input type="checkbox" name={name} defaultChecked={value !== undefined} /> {label}
      </label>
    )
  }
  if (choices === undefined) {
    return (
      <input
        name={name}
        defaultValue={value}
        placeholder={label}
        aria-label={label}
        spellcheck={false}
        autocomplete="off"
      />
    )
  }
  return (
    <select name={name} aria-label={label}>
      <option value="">{label}</option>
      {choices.map((choice) => (
        <option key={choice} selected={choice === value}>
          {choice}
        </option>
      ))}
    </select>
  )
}

export const Filters = ({
  fields,
  action,
  to = hrefWith,
}: {
  fields: ReadonlyArray<Filter>
  action: string
  to?: typeof hrefWith
}) => (
  <form
    class="filters"
    onSubmit={(event) => {
      event.preventDefault()
      const data = new FormData(event.currentTarget)
      go(to(Object.fromEntries(fields.map(({ name }) => [name, data.get(name)?.toString()]))))
    }}
  >
    {fields.map((field) => (
      <Field key={`${field.name}=${route.value.params[field.name]}`} {...field} />
    ))}
    <button type="submit">{action}</button>
  </form>
)
