console.log("slow begins");
export const answer = await new Promise(resolve => setTimeout(resolve, 1, 42));
console.log("slow ends");
