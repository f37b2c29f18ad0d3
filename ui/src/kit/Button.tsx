import type { ComponentProps } from "react";
import { Icon } from "./Icon";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: string;
  look?: "plain" | "primary" | "ghost";
  small?: boolean;
  /** The second click of a double click is ignored, as by then the button may stand for something else. */
  once?: boolean;
}

export function Button({ icon, look = "plain", small, once, onClick, className = "", children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${look} ${small ? "small" : ""} ${className}`}
      onClick={(event) => (once && event.detail > 1 ? undefined : onClick?.(event))}
      {...rest}
    >
      {icon && <Icon name={icon} size={small ? 15 : 17} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: string; label: string }) {
  return <Button look="ghost" className="square" aria-label={label} title={label} {...rest} />;
}
