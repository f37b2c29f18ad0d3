import type { ComponentProps } from "react";
import { Icon } from "./Icon";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: string;
  look?: "plain" | "primary" | "ghost";
  small?: boolean;
}

export function Button({ icon, look = "plain", small, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${look} ${small ? "small" : ""} ${className}`} {...rest}>
      {icon && <Icon name={icon} size={small ? 15 : 17} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: string; label: string }) {
  return <Button look="ghost" className="square" aria-label={label} title={label} {...rest} />;
}
