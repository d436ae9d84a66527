//! The arguments of `kernels!`.

use std::path::Path;

use clinch_syntax::Options;
use proc_macro2::{Group, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Attribute, Error, Ident, Lit, LitFloat, LitInt, LitStr, Macro, Result, Token, Type, Visibility,
};

use crate::names::Namespace;
use crate::numeric::Numeric;

/// `[attributes] [visibility] mod name = "path" [, option(..)]*`
pub struct Request {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub path: String,
    pub path_span: Span,
    pub options: Options,
    pub substitutes: Vec<Substitute>,
    pub choices: Option<Choices>,
    /// The environment variables that were read. A change to one must trigger a rebuild.
    pub variables: Vec<String>,
}

/// One entry of `use(..)`: a Rust type to use in place of a generated one.
pub struct Substitute {
    pub name: String,
    pub span: Span,
    pub ty: Type,
}

/// The entry of `generic(..)`: a macro, and the types that it stands for in turn.
pub struct Choices {
    pub name: String,
    pub span: Span,
    pub types: Vec<Numeric>,
}

impl Choices {
    /// Names an instance in a message.
    pub fn when(&self, index: usize) -> String {
        format!("when `{}` is `{}`", self.name, self.types[index])
    }
}

impl Parse for Choices {
    fn parse(input: ParseStream) -> Result<Self> {
        let (span, name) = (input.span(), read_name(input)?);
        input.parse::<Token![=]>()?;
        if !input.peek(syn::token::Bracket) {
            return Err(input.error(r#"expected a list of types, such as ["float", "double"]"#));
        }
        let (list, mut types) = (input.parse::<Group>()?, Vec::new());
        let names = |list: ParseStream| {
            list.parse_terminated(|it| Ok((it.span(), read_name(it)?)), Token![,])
        };
        for (span, name) in names.parse2(list.stream())? {
            let message = match Numeric::named(&name) {
                Some(ty) if !types.contains(&ty) => {
                    types.push(ty);
                    continue;
                }
                Some(_) => format!("`{name}` is in the list twice: keep one"),
                None => format!(
                    "`{name}` is no scalar or vector of OpenCL C: expected a name such as `float`, `uint` or `double2`"
                ),
            };
            return Err(Error::new(span, message));
        }
        if types.len() < 2 {
            return Err(Error::new(
                list.span(),
                "expected two types or more: for one, use `define`",
            ));
        }
        Ok(Self { name, span, types })
    }
}

impl Request {
    /// The options for each reading of the file: one for each of the choices, or else just one.
    pub fn instances(&self) -> Vec<Options> {
        let Some(Choices { name, types, .. }) = &self.choices else {
            return vec![self.options.clone()];
        };
        let with = |ty: &Numeric| {
            let mut options = self.options.clone();
            options.defines.push((name.clone(), ty.to_string()));
            options
        };
        types.iter().map(with).collect()
    }

    /// What a user would write for this file.
    pub fn for_file(path: &Path, options: &Options) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Self {
            attributes: Vec::new(),
            visibility: syn::parse_quote!(pub),
            name: Namespace::default().claim(&stem),
            path: path.to_string_lossy().into_owned(),
            path_span: Span::call_site(),
            options: options.clone(),
            substitutes: Vec::new(),
            choices: None,
            variables: Vec::new(),
        }
    }

    /// Reads one entry between the parentheses of `option(..)`.
    fn read_entry(&mut self, option: &Ident, input: ParseStream) -> Result<()> {
        match option.to_string().as_str() {
            "define" => {
                let name = read_name(input)?;
                let value = match input.parse::<Option<Token![=]>>()? {
                    Some(_) => read_value(input, &mut self.variables)?,
                    None => "1".to_owned(),
                };
                self.options.defines.push((name, value));
            }
            "include" => {
                let folder = read_text(input, &mut self.variables)?;
                self.options.include_dirs.push(folder.into());
            }
            "use" => {
                let (span, name) = (input.span(), read_name(input)?);
                input.parse::<Token![=]>()?;
                let ty = input.parse()?;
                self.substitutes.push(Substitute { name, span, ty });
            }
            "contract" => {
                let kernel = read_name(input)?;
                input.parse::<Token![=]>()?;
                let text = read_text(input, &mut self.variables)?;
                self.options.contracts.push((kernel, text));
            }
            "standard" => self.options.standard = Some(read_standard(input)?),
            "generic" => {
                if let Some(Choices { name, .. }) = &self.choices {
                    return Err(input.error(format_args!(
                        "a module is generic over one macro: derive this one from `{name}` in the \
                         source, or give it to `define`"
                    )));
                }
                self.choices = Some(input.parse()?);
            }
            other => {
                let message = format!(
                    "unknown option `{other}`: the options are `define`, `include`, `use`, \
                     `contract`, `standard` and `generic`"
                );
                return Err(Error::new(option.span(), message));
            }
        }
        Ok(())
    }
}

impl Parse for Request {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if input.parse::<Option<Token![mod]>>()?.is_none() {
            return Err(input.error("expected `mod name = \"path/to/file.cl\"`"));
        }
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let mut variables = Vec::new();
        let mut request = Self {
            attributes,
            visibility,
            name,
            path_span: input.span(),
            path: read_text(input, &mut variables)?,
            options: Options::default(),
            substitutes: Vec::new(),
            choices: None,
            variables,
        };
        while another_follows(input)? {
            let option = input.call(Ident::parse_any)?;
            let entries;
            syn::parenthesized!(entries in input);
            request.read_entry(&option, &entries)?;
            while another_follows(&entries)? {
                request.read_entry(&option, &entries)?;
            }
        }
        if let Some(Choices { name, span, .. }) = &request.choices
            && request.options.defines.iter().any(|(defined, _)| defined == name)
        {
            let message = format!("`{name}` is given to both `generic` and `define`: keep one");
            return Err(Error::new(*span, message));
        }
        Ok(request)
    }
}

/// Takes the comma after an entry, and says whether the list goes on.
fn another_follows(input: ParseStream) -> Result<bool> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(!input.is_empty())
}

/// A C name, bare or in quotes.
fn read_name(input: ParseStream) -> Result<String> {
    if input.peek(LitStr) {
        return Ok(input.parse::<LitStr>()?.value());
    }
    Ok(input.call(Ident::parse_any)?.unraw().to_string())
}

/// A string literal, `env!`, or a `concat!` of such and of numbers.
fn read_text(input: ParseStream, variables: &mut Vec<String>) -> Result<String> {
    if input.peek(LitStr) {
        return Ok(input.parse::<LitStr>()?.value());
    }
    let expected = input.error("expected a string literal, `concat!` or `env!`");
    match input.parse::<Macro>() {
        Ok(call) if call.path.is_ident("env") => {
            let variable = call.parse_body::<LitStr>()?;
            let name = variable.value();
            let value = std::env::var(&name)
                .map_err(|error| Error::new(variable.span(), format!("`{name}`: {error}")))?;
            variables.push(name);
            Ok(value)
        }
        Ok(call) if call.path.is_ident("concat") => call.parse_body_with(|parts: ParseStream| {
            let mut text = read_part(parts, variables)?;
            while another_follows(parts)? {
                text += &read_part(parts, variables)?;
            }
            Ok(text)
        }),
        _ => Err(expected),
    }
}

/// One argument of `concat!`, as the text that Rust's own would make of it.
fn read_part(input: ParseStream, variables: &mut Vec<String>) -> Result<String> {
    if input.peek(LitInt) {
        Ok(input.parse::<LitInt>()?.base10_digits().into())
    } else if input.peek(LitFloat) {
        Ok(input.parse::<LitFloat>()?.base10_digits().into())
    } else {
        read_text(input, variables)
    }
}

/// A macro's value as C text.
fn read_value(input: ParseStream, variables: &mut Vec<String>) -> Result<String> {
    if input.peek(LitStr) || input.peek2(Token![!]) {
        return read_text(input, variables);
    }
    let expected = input.error("expected a plain number, or C text in quotes such as \"0.5f\"");
    match input.parse() {
        Ok(Lit::Int(number)) if number.suffix().is_empty() => {
            // In C `0xffffffff` is a `uint`, and the same number in decimal a `long`.
            let written = number.to_string().replace('_', "");
            Ok(if written.contains("0x") { written } else { number.base10_digits().into() })
        }
        Ok(Lit::Float(number)) if number.suffix().is_empty() => Ok(number.base10_digits().into()),
        Ok(Lit::Bool(truth)) => Ok(u8::from(truth.value).to_string()),
        _ => Err(expected),
    }
}

fn read_standard(input: ParseStream) -> Result<u32> {
    let version = input.parse::<LitStr>()?;
    match version.value().as_str() {
        "CL1.2" => Ok(120),
        "CL2.0" => Ok(200),
        "CL3.0" => Ok(300),
        _ => Err(Error::new(version.span(), "expected \"CL1.2\", \"CL2.0\" or \"CL3.0\"")),
    }
}
