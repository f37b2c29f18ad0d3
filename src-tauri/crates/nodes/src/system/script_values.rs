//! Values into and out of JavaScript. Not by way of JSON text, which would round a 19-digit id.

use rquickjs::function::This;
use rquickjs::object::Property;
use rquickjs::{Array, BigInt, Coerced, Ctx, Exception, Function, IntoJs, Object, Type, Value as Js};
use serde_json::{Map, Value};

use crate::support::allowance::Allowance;
use crate::support::values::from_float;

const LARGEST_EXACT: u64 = (1 << 53) - 1;
const MAX_DEPTH: usize = 100;

/// A whole number that JavaScript's own cannot hold becomes a BigInt.
pub fn to_js<'js>(ctx: &Ctx<'js>, value: &Value) -> rquickjs::Result<Js<'js>> {
    match value {
        Value::Null => Ok(Js::new_null(ctx.clone())),
        Value::Bool(truth) => truth.into_js(ctx),
        Value::String(text) => text.as_str().into_js(ctx),
        Value::Number(number) => match (number.as_u64(), number.as_i64()) {
            (Some(large), _) if large > LARGEST_EXACT => BigInt::from_u64(ctx.clone(), large)?.into_js(ctx),
            (_, Some(large)) if large.unsigned_abs() > LARGEST_EXACT => {
                BigInt::from_i64(ctx.clone(), large)?.into_js(ctx)
            }
            _ => Ok(Js::new_number(ctx.clone(), number.as_f64().unwrap_or_default())),
        },
        Value::Array(items) => {
            let array = Array::new(ctx.clone())?;
            items.iter().enumerate().try_for_each(|(index, item)| array.set(index, to_js(ctx, item)?))?;
            array.into_js(ctx)
        }
        Value::Object(map) => {
            let object = Object::new(ctx.clone())?;
            // Defined, not assigned, so that a key `__proto__` is a key.
            for (key, item) in map {
                object.prop(key.as_str(), Property::from(to_js(ctx, item)?).writable().enumerable().configurable())?;
            }
            object.into_js(ctx)
        }
    }
}

/// As `JSON.stringify` would, except that it throws where that would lose a value without a word.
pub fn from_js<'js>(ctx: &Ctx<'js>, value: Js<'js>, allowance: &mut Allowance) -> rquickjs::Result<Value> {
    Reader { ctx, allowance }.read(value, 0)
}

struct Reader<'a, 'js> {
    ctx: &'a Ctx<'js>,
    allowance: &'a mut Allowance,
}

impl<'js> Reader<'_, 'js> {
    fn refuse<T>(&self, what: &str) -> rquickjs::Result<T> {
        Err(Exception::throw_type(self.ctx, &format!("the result {what}")))
    }

    fn pay(&mut self, bytes: usize) -> rquickjs::Result<()> {
        self.allowance.spend(size_of::<Value>() + bytes).or_else(|_| self.refuse("is too large"))
    }

    fn read(&mut self, value: Js<'js>, depth: usize) -> rquickjs::Result<Value> {
        self.pay(0)?;
        let text = || value.get::<Coerced<String>>().map(|text| text.0);
        match value.type_of() {
            _ if depth > MAX_DEPTH => self.refuse("holds itself, or is nested too deep"),
            Type::Undefined | Type::Null | Type::Uninitialized => Ok(Value::Null),
            Type::Bool => Ok(value.as_bool().into()),
            Type::Int | Type::Float => match value.as_number().filter(|number| number.is_finite()) {
                Some(number) => Ok(from_float(number)),
                None => self.refuse(&format!("holds {}, which JSON cannot", text()?)),
            },
            Type::BigInt => {
                let digits = text()?;
                Ok(digits.parse::<Value>().ok().filter(|number| !number.is_f64()).unwrap_or(digits.into()))
            }
            Type::String => text().and_then(|text| self.pay(text.len()).map(|()| text.into())),
            Type::Promise => self.refuse("holds a promise; await it"),
            Type::Function | Type::Constructor | Type::Symbol => self.refuse("holds a function or a symbol"),
            _ => self.read_object(value.get()?, depth + 1),
        }
    }

    fn read_object(&mut self, object: Object<'js>, depth: usize) -> rquickjs::Result<Value> {
        if let Some(array) = object.as_array() {
            let length = object.get::<_, f64>("length")? as usize;
            return (0..length).map(|index| self.read(array.get(index)?, depth)).collect();
        }
        if let Some(convert) = object.get::<_, Js<'js>>("toJSON")?.as_function() {
            return self.read(convert.call((This(object.clone()),))?, depth);
        }
        let globals = self.ctx.globals();
        for (class, maker, function) in [("Map", "Object", "fromEntries"), ("Set", "Array", "from")] {
            if object.is_instance_of(globals.get::<_, Js<'js>>(class)?) {
                let convert: Function<'js> = globals.get::<_, Object<'js>>(maker)?.get(function)?;
                return self.read(convert.call((object,))?, depth);
            }
        }
        let mut map = Map::new();
        for key in object.keys::<String>() {
            let key = key?;
            let item: Js<'js> = object.get(&key)?;
            if !item.is_undefined() {
                self.pay(key.len())?;
                map.insert(key, self.read(item, depth)?);
            }
        }
        Ok(map.into())
    }
}
